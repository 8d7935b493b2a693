name: expressions
defaults: {timeout_seconds: 5}
nodes:
  in: {type: input, schema: {type: object, properties: {text: {type: string}}}}
  ask: {type: agent, model: openai/gpt-4o, prompt: "Hello {{workflow.input.text"}
  beside: {type: transform, mapping: {count: 1}}
  use:
    type: transform
    mapping:
      typo: "{{workflow.input.txet}}"
      undeclared: "{{upstream.ask.output.intent}}"
      no_output: "{{upstream.ask.text}}"
      too_deep: "{{input.text.length}}"
      sibling: "{{upstream.beside.output.count}}"
      nobody: "{{upstream.aks.output}}"
      dynamic: "{{upstream[input.text]}}"
      result: "{{result.rows}}"
      secret: "{{secret.TOKEN}}"
      syntax: "{{ 1 + }}"
  route: {type: router, conditions: [{name: a, expression: "input.text = 'x'"}]}
  query:
    type: tool
    tool: database.search
    input_mapping:
      filter: "x -- {{input.text}}"
      sql: "{{input.text}}"
      url: "https://example.com{{input.text}}"
  out: {type: output}
edges:
  - in -> ask -> use -> route -> query -> out
  - in -> beside -> out
