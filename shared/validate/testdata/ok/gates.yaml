# Near misses of the bypass rule: a router's way round, a join on all, and branches that meet before the gate.
name: gates
nodes:
  in: {type: input}
  left: {type: transform, mapping: 1}
  right: {type: transform, mapping: 1}
  size:
    type: router
    conditions: [{name: small, expression: input.amount < 10}, {name: large, expression: "true"}]
  review: {type: approval}
  prepare: {type: transform, mapping: "{{upstream.review.output.?comment}}"}
  both: {type: transform, join: all, mapping: 1}
  redo: {type: retry, max_retries: 1}
  out: {type: output}
edges:
  - in -> [left, right] -> size
  - size.small -> out
  - size.large -> [review, prepare] -> both -> out
  - review.rejected -> redo -> left
  - redo.exhausted -> out
