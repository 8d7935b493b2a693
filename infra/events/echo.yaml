name: echo
nodes: {in: {type: input}, out: {type: output}}
edges: [in -> out]
