name: Broken One
version: 1.2
agent_config:
  model: openai/gpt-4o-mini
  triggers: [{type: webhook}]
  tools: []
tools: [{server: web, tool: search, required: maybe}]
customizable_params:
  - {name: outside, type: number, min: 0, max: 1, default: 2}
  - {name: outside, type: select, options: [a], default: a}
  - {name: unlisted, type: select, options: [a, b], default: c}
  - {name: bare, type: string}
  - {name: backwards, type: number, min: 2, max: 1, default: 1}
  - {name: optionless, type: select, default: a}
  - {path: agent_config.tools, type: list, default: []}
  - {path: agent_config.output_schema.properties.x, type: object, default: {}}
  - {path: agent_config.model, type: string}
  - {path: agent_config.model.model_id, type: string}
