cases:
  a wish for a refund is a request:
    input: {text: I was charged twice this month. Please refund one of the payments.}
    script: script.yaml
    expect:
      output_has: {intent: request, confidence: 0.85}

  an intent that is not listed is asked for again:
    input: {text: Do you ship to Norway?}
    models:
      agent:
        - json: {reason: It is about shipping., intent: shipping, confidence: 0.9}
        - json: {reason: The writer asks for a fact., intent: question, confidence: 0.95}
    expect:
      calls: {agent: 2}
      output_has: {intent: question}

  input without a text is refused:
    input: {message: Hello}
    expect:
      error: {code: invalid_input}
