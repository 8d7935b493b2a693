cases:
  three reviews become one advice, although one is rate limited:
    input: {text: The supplier may raise prices at any time.}
    script: script.yaml
    models:
      finance: [{fail: rate_limit}, {text: Prices have no ceiling.}]
    expect:
      path: [clause, legal, finance, security, merge, advice]
      output_has: {sign: false}
      calls: {legal: 1, finance: 2, security: 1, merge: 1}
