name: guardrails
defaults: {timeout_seconds: 60}
guardrails:
  input:
    - {type: pi}
    - {mode: warn}
    - {type: pii, entities: [emial], pattern: x}
    - {type: pii, entities: [], except: [email]}
    - {type: system_prompt_leakage}
    - {type: regex}
    - {type: regex, pattern: "(?=a)"}
    - {type: regex, pattern: "a*", name: "two words"}
    - {type: prompt_injection, model: openai/omni-moderation-latest}
  output:
    - {type: moderation, mode: redact, categories: [hat]}
    - {type: moderation, model: gpt-4o}
    - {type: custom}
    - {type: custom, function: "def check(value): return True"}
nodes:
  in: {type: input}
  draft:
    type: agent
    model: openai/gpt-4o
    outputs: [{name: report, type: file}]
    guardrails: {output: [{type: pii}]}
  out: {type: output}
  also: {type: output}
  chat: {type: agent, model: openai/gpt-4o, prompt: Hi, session: {key: context.chat}}
edges: [in -> draft -> out, draft -> chat -> also]
