models:
  agent:
    - json:
        source_language: German
        translation: Your order {order} is on its way.
        notes: []
      input_tokens: 260
      output_tokens: 30
