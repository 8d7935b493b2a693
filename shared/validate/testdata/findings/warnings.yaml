name: warnings
defaults: {timeout_seconds: 5}
nodes:
  in: {type: input}
  review: {type: approval, notification: {channels: [email], recipients: [lead@example.com]}}
  side: {type: transform, mapping: 1, on_fail: fail}
  send: {type: tool, tool: database.write}
  redo: {type: retry, max_retries: 1}
  route: {type: router, conditions: [{name: a, expression: input.a}, {name: b, expression: "true"}]}
  x: {type: transform, mapping: 1}
  y: {type: transform, mapping: 1}
  never: {type: output, join: all}
edges:
  - in -> [review, side] -> send -> route
  - side.error -> send
  - send.error -> redo -> send
  - route.a -> x -> never
  - route.b -> y -> never
