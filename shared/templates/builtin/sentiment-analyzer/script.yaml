models:
  agent:
    - json:
        aspects:
          - {aspect: battery, quote: The battery lasts for days, sentiment: positive}
          - {aspect: app, quote: the app crashes every time I open it, sentiment: negative}
        sentiment: mixed
        score: -0.1
        confidence: 0.9
      input_tokens: 280
      output_tokens: 80
