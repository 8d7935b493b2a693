name: sound
version: 1.0.0
description: Has a param of each kind
agent_config:
  model: openai/gpt-4o-mini
  prompt: "Label {{input.text}} as one of {{params.labels}}, in {{params.words}} {{params.tone}} words."
tools: [{server: web, tool: search, required: false}]
input_schema: {type: object, required: [text], properties: {text: {type: string}}}
customizable_params:
  - {path: agent_config.model.temperature, type: number, min: 0, max: 1, default: 0.2}
  - {path: agent_config.model.model_id, type: string}
  - {name: words, type: integer, min: 1, default: 5}
  - {name: tone, type: select, options: [plain, warm], default: plain}
  - {name: labels, type: list, schema: {minItems: 2}, default: [good, bad]}
