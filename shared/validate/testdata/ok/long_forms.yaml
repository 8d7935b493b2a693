name: long-forms
scope: [ticket]
nodes:
  in:
    type: trigger
    name: Workflow Input
    schema: {type: object, required: [user_id], properties: {user_id: {type: string}, extra: {type: object}}}
  fetch:
    type: action
    tool: {server: database, tool: query}
    input_mapping:
      sql: "SELECT * FROM users WHERE id = {{workflow.input.user_id}}"
      anything: "{{upstream.in.output.extra.whatever}}"
    output_mapping: {user: "{{result.rows[0]}}"}
    timeout_seconds: 30
  summary: &agent
    type: agent
    model: {provider: openai, model_id: gpt-4o, temperature: 0.3, max_tokens: 2000}
    tools: [{server: database, tool: query}, database.*]
    input_schema: {type: object, required: [user]}
    output_schema: themes.json
    timeout_seconds: 60
    retry_policy: {max_retries: 2, backoff: exponential, retryable_errors: [rate_limit, timeout]}
  second: {<<: *agent, prompt: "{{node.name}}, visit {{node.visit}}"}
  split:
    type: router
    routing_mode: parallel_fanout
    conditions: [{name: one, target: summary}, {name: two}]
  route:
    type: decision
    conditions:
      - {name: yes, expression: "{{upstream.summary.output.themes[0].theme}} == 'billing'", target: review}
      - {name: no, expression: true, target: done}
  review:
    type: hitl
    approval_mode: approve_reject
    display: {show: [upstream.summary.output, workflow.input, cost_so_far]}
    actions: [{label: Reject with a reason, value: rejected, requires_input: true}, {value: later}]
  done: {type: output, mapping: {why: "{{upstream.fetch.output.error.code}}", cost: "{{execution.cost_usd}}"}}
edges:
  - {from: in, to: fetch}
  - {from: fetch, port: error, to: done}
  - fetch -> split.two -> second -> route
  - summary -> route.yes -> review
  - "[review, review.rejected, review.later] -> done"
