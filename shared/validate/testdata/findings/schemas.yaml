name: schemas
defaults: {timeout_seconds: 5}
nodes:
  in: {type: input, schema: {type: object, properties: {id: {type: integer}, text: {type: string}}}}
  gate: {type: router, conditions: [{name: go, expression: "true"}]}
  takes:
    type: transform
    input_schema: {type: object, required: [user], properties: {id: {type: string}}}
    mapping: {total: many}
    output_schema: {properties: {total: {type: number}}}
  broken: {type: agent, model: openai/gpt-4o, output_schema: {type: objekt}}
  remote: {type: agent, model: openai/gpt-4o, output_schema: {$ref: "https://example.com/a.json"}}
  list: {type: agent, model: openai/gpt-4o, output_schema: {type: array}}
  absent: {type: agent, model: openai/gpt-4o, output_schema: absent.json}
  outside: {type: agent, model: openai/gpt-4o, output_schema: ../ok/themes.json}
  out: {type: output}
edges:
  - in -> gate -> takes -> broken -> remote -> list -> absent -> outside -> out
