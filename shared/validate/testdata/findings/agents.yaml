name: agents
defaults: {timeout_seconds: 60}
limits: {max_duration: soon}
nodes:
  in: {type: input, schema: {properties: {scan: {type: string, format: file}}}}
  first: {type: agent, model: anthropic/claude-sonnet-4-6, temperature: 0.2, on_fail: retry_upstream}
  plan: {type: agent, model: openai/gpt-4o, tools: [decompose], output_schema: {type: object}, max_retries: 3}
  loop: {type: agent_loop, messages: hello, human_contacts: [not an address, {contact_id: ops, channel: slack}]}
  wide: {type: map, items: "{{item}}", max_concurrency: 40, node: {type: map, items: [1], node: {type: output}}}
  bare: {type: evaluator, on_fail: fail}
  judge: {type: evaluator, judge_model: openai/gpt-4o, criteria: [{name: a, weight: 0}, {name: a, weight: 0}], on_fail: fail}
  code: {type: transform, function: "def run(value):\n  try:\n    pass"}
  remote: {type: transform, function: {lambda: absent}}
  itself: {type: subflow, workflow: agents}
  nothing: {type: subflow, workflow: ""}
  input: {type: approval, approval_mode: provide_input, timeout_hours: 1, on_timeout: auto_approve}
  out: {type: output}
edges:
  - in -> first -> plan -> loop -> wide -> bare -> judge -> code -> remote -> itself -> nothing -> input -> out
  - input.rejected -> out
