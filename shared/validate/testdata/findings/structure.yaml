name: structure
nodes:
  in: {type: input}
  second: {type: input}
  a: {type: transform, mapping: 1}
  b: {type: transform, mapping: 1}
  redo: {type: retry, max_retries: 1}
  spin: {type: retry, max_retries: 1}
  island: {type: transform, mapping: 1}
  sink: {type: transform, mapping: 1}
  both: {type: transform, join: all, mapping: 1}
  out: {type: output}
edges:
  - "[in, second] -> a -> b -> redo.exhausted -> a"
  - redo -> spin -> spin
  - spin.exhausted -> out
  - island -> out
  - a -> sink
  - "[b, b.error] -> both -> out"
