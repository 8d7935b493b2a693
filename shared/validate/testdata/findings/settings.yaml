name: has spaces
limits: {max_cost_usd: lots, max_duration: 30m}
nodes:
  in: {type: input, trust: maybe}
  ask:
    type: agent
    modle: openai/gpt-4o
    timeout_seconds: 900
    tools: database.search
  plain: {type: agent, model: gpt-4o, timeout_seconds: 0}
  exotic: {type: agent, model: opnai/other, timeout_seconds: 5}
  call: {type: tool, tool: databse.query, on_fail: fallback_branch}
  again: {type: retry, max_retries: 1.5}
  route:
    type: router
    conditions: [{name: a, expression: "true"}, {name: a, expression: "false"}, {name: error}]
  odd: {type: trasnform}
  none: {mapping: 1}
  9lives: {type: transform}
  out: {type: output}
edges:
  - in -> ask -> plain -> exotic -> call -> again.exhausted -> route -> odd -> none -> 9lives -> out
  - again -> ask
