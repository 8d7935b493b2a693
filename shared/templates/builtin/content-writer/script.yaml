models:
  agent:
    - json:
        title: Keep working while you export
        body: Exports now run in the background. Start one, carry on, and we mail you a link when it is ready. Try it today.
        to_check: []
      input_tokens: 290
      output_tokens: 50
