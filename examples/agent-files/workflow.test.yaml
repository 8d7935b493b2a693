cases:
  the order's number reaches the answer:
    input: "Order #4711 has not come, and I need it by Friday."
    script: script.yaml
    expect:
      output: {text: We are sorry. We have asked the carrier where it is. (Order 4711)}
  no model is paid for a message that names no order:
    input: Hello?
    expect:
      error: {code: function_failed, node: reader}
      cost_usd: 0
