# The workflow behind the sample events. Each node is named for its function, and reads only the input.
name: sample
defaults: {timeout_seconds: 30}
nodes:
  input: {type: input}
  transform: {type: transform, mapping: "{{workflow.input.text.upperAscii()}}"}
  router: {type: router, conditions: [{name: always, expression: "true"}]}
  agent: {type: agent, model: openai/gpt-4o-mini, prompt: "{{workflow.input.text}}"}
  tool: {type: tool, tool: sample.echo}
  approval: {type: approval}
  retry: {type: retry, max_retries: 1}
  output: {type: output, mapping: done}
edges:
  - input -> transform -> router -> agent -> tool -> approval -> output
  - approval.rejected -> retry -> agent
