name: empty-models
defaults: {timeout_seconds: 5, on_fail: fail}
nodes:
  in: {type: input}
  short: {type: agent, model: ""}
  long: {type: agent, model: {provider: openai, model_id: ""}}
  spare: {type: agent, model: openai/gpt-4o-mini, fallback_model: ""}
  out: {type: output}
edges: [in -> short -> long -> spare -> out]
