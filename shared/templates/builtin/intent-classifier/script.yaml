models:
  agent:
    - json:
        reason: The writer reports a double charge, and asks for a refund.
        intent: request
        confidence: 0.85
      input_tokens: 230
      output_tokens: 35
