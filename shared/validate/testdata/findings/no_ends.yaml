name: no-ends
nodes:
  a: {type: transform, mapping: 1}
