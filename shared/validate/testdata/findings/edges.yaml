name: edges
nodes:
  in: {type: input}
  a: {type: transform, mapping: 1}
  review: {type: approval}
  last: {type: transform, mapping: "{{upstream.a.output}}"}
  out: {type: output}
edges:
  - in -> a -> [review, lost] -> out
  - review.rejectd -> out
  - reveiw -> last -> out -> last
  - a => out
  - a -> -> out
  - a -> out.port
  - {from: a}
  - a.error -> in
