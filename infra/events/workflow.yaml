# The workflow behind the sample events. Each node is named for its function, and reads only the input.
name: sample
defaults: {timeout_seconds: 30, on_fail: fail}
nodes:
  input: {type: input, trust: trusted}
  transform: {type: transform, mapping: "{{workflow.input.text.upperAscii()}}"}
  router: {type: router, conditions: [{name: always, expression: "true"}]}
  agent: {type: agent, model: openai/gpt-4o-mini, prompt: "{{workflow.input.text}}"}
  tool: {type: tool, tool: sample.echo}
  agentloop: {type: agent_loop, model: openai/gpt-4o-mini, goal: "{{workflow.input.text}}"}
  evaluator: {type: evaluator, schema: {type: object}, on_fail: fail}
  mapper: {type: map, items: [1, 2], node: {type: transform, mapping: "{{item * 2}}"}}
  subflow: {type: subflow, workflow: echo.yaml, input_mapping: "{{workflow.input}}"}
  approval: {type: approval}
  retry: {type: retry, max_retries: 1}
  output: {type: output, mapping: done}
edges:
  - input -> evaluator -> transform -> router -> agent -> agentloop -> tool -> mapper -> subflow -> approval -> output
  - evaluator.error -> output  # taken by its sample event, before which nothing has run
  - approval.rejected -> retry -> agent
