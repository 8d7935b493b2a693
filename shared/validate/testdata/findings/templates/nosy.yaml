name: nosy
version: 1.0.0
description: Reads what is not its own
agent_config:
  model: openai/gpt-4o-mini
  system_prompt: "{{upstream.in.output}} {{params.tonne}}"
  prompt: "{{input.txet}}"
  tools: [{workflow: other}]
  input_schema: {type: object, properties: {text: {}}}
customizable_params: [{name: tone, type: string, default: plain}]
