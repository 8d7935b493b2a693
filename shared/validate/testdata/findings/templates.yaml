name: templates
defaults: {timeout_seconds: 60}
nodes:
  in: {type: input, schema: {type: object, properties: {text: {type: integer}}}}
  bounds:
    template: templates/sound.yaml
    input_mapping: {text: 1}
    params: {temperature: 1.5, words: 2.5, tone: rude, labels: [one], lables: [], agent_config.model.model_id: [a]}
  override: {template: templates/sound.yaml, type: router, model: openai/gpt-4o, optional_tools: [web.serch]}
  opted: {template: templates/sound.yaml, input_mapping: {text: "{{input.nothing}}"}, optional_tools: [web.search]}
  broken: {template: templates/broken.yaml}
  nosy: {template: templates/nosy.yaml}
  absent: {template: templates/absent}
  unsaved: {template: text-summarizer@^1}
  agent_file: {template: agents/sound.yaml}
  words: {type: router, keywords: {none: [], blank: [" "], error: [oops]}}
  outside: {type: transform, mapping: "{{params.tone}}"}
  out: {type: output, mapping: {}}
edges:
  - in -> [bounds, override, opted, broken, nosy, absent, unsaved, agent_file, words, outside] -> out
