name: keyed-by-trigger
triggers: [{type: schedule, every: 1h}]
concurrency: {key: context.trigger.name, on_conflict: drop}
defaults: {timeout_seconds: 60, on_fail: fail}
middleware: "def before(content, context):\n    return content"
nodes: {in: {type: input}, out: {type: output}}
edges: [in -> out]
