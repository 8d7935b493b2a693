cases:
  praise with blame is mixed:
    input: {text: "The battery lasts for days, but the app crashes every time I open it."}
    script: script.yaml
    expect:
      output_has: {sentiment: mixed, score: -0.1, confidence: 0.9}

  a confidence above 1 is asked for again:
    input: {text: I love it.}
    models:
      agent:
        - json: {aspects: [], sentiment: positive, score: 0.9, confidence: 95}
        - json: {aspects: [], sentiment: positive, score: 0.9, confidence: 0.95}
    expect:
      calls: {agent: 2}
      output_has: {confidence: 0.95}

  an empty text is refused:
    input: {text: ""}
    expect:
      error: {code: invalid_input}
