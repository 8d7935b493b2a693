name: triggers
scope: [repo]
nodes:
  in: {type: input, schema: {type: object, required: [repo]}}
  out: {type: output}
edges: [in -> out]
triggers:
  - {type: webhook}
  - {type: webhok}
  - {type: webhook, name: webhook, secret: "{{secret.OPENAI_API_KEY}}", every: 5m, scope: {repo: a}}
  - {type: webhook, when: "upstream.in.output.x", input: "{{context.trigger.evnt}}", scope: {repo: a}}
  - {type: sqs, name: "1st", queue: orders, scope: {repo: a}}
  - {type: schedule, scope: {repo: a}}
  - {type: schedule, every: 500ms, inputs: [{repo: a}, {rep: b}], scope: {repo: "{{input.repo}}"}}
  - {type: schedule, every: 1h, cron: "@daily", input: {repo: a}, inputs: [], scope: {repo: a}}
  - {type: schedule, every: 1h, timezone: UTC, inputs: [], scope: {repo: a}}
  - {type: schedule, cron: "0 9 * *", input: {repo: "{{input.repo}}"}, scope: {repo: a}}
  - {type: schedule, cron: "0 0 30 2 *", input: {repo: a}, scope: {repo: a}}
  - {type: schedule, cron: "@daily", timezone: Mars/Olympus, input: {repo: a}, scope: {repo: a}}
  - webhook
