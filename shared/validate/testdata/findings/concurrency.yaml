name: concurrency
concurrency: {key: data.custmer_id}
nodes:
  in: {type: input, schema: {type: object, properties: {data: {type: object, properties: {customer_id: {type: string}}}}}}
  out: {type: output}
edges: [in -> out]
