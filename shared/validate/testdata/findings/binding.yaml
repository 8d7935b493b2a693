name: binding
defaults: {timeout_seconds: 60, on_fail: fail}
nodes:
  in: {type: input, schema: {type: object, properties: {text: {type: string}}}}
  overrides: {type: agent, agent: agents/sound.yaml, model: openai/gpt-4o, tools: [], system_prompt: Mine, env: {}}
  broken: {type: agent, agent: agents/broken.yaml}
  versioned_file: {type: agent, agent: agents/sound.yaml, version: 2}
  only_version: {type: agent, model: openai/gpt-4o, version: 2}
  unbound: {type: agent, agent: ""}
  namesake: {type: agent, agent: binding}
  workflow: {type: agent, agent: binding.yaml}
  mentions: {type: agent, agent: agents/sound.yaml, prompt: "{{skill.tones}} {{file.tone}}"}
  references:
    type: agent
    agent: agents/sound.yaml
    references:
      - in.text
      - upstream.in.output.text
      - in.txet
      - out.text
      - nobody.text
      - in..text
      - "{{upstream.in.output}}"
  contacts: {type: agent, agent: agents/sound.yaml, contacts: [{channel: email}, {contact_id: lead, channel: pigeon}]}
  outputs:
    type: agent
    agent: agents/sound.yaml
    outputs:
      - {name: files}
      - {name: json, type: object}
      - {name: files, type: file}
      - {name: text}
      - {name: switch}
      - {name: _session}
      - {name: two words}
      - {name: kind, type: colour}
      - {name: count, type: integer, default: many}
      - {name: both, required: true, default: x}
      - {name: flat, type: string, items: file}
      - {type: string}
  twice: {type: agent, agent: agents/sound.yaml, outputs: {a: string}, output_schema: {type: object}}
  loop: {type: agent_loop, agent: agents/sound.yaml, outputs: {stopped: boolean}}
  out: {type: output, mapping: "{{upstream.outputs.output.jsno}}"}
edges:
  - in -> [overrides, broken, versioned_file, only_version, unbound, namesake, workflow, mentions, references, contacts, outputs, twice, loop] -> out
