name: concurrency
concurrency: {key: data.custmer_id}
nodes:
  in: {type: input, schema: {type: object, properties: {data: {type: object, properties: {customer_id: {type: string}}}}}}
  out: {type: output}
edges: [in -> out]
defaults: {timeout_seconds: 60, on_fail: fail}
middleware: "def before(content, context):\n    return content"
