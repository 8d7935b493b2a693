cases:
  a draft goes back until it is plain and true:
    input: &change {text: Exports now run in the background. A mail with a link is sent when the file is ready.}
    script: script.yaml
    expect:
      path: [change, draft, style, style_retry, draft, style, accuracy, accuracy_retry, draft, style, accuracy, note]
      output: {text: Keep working while an export runs; we mail you a link when it is ready.}
      calls: {draft: 3, accuracy: 2}

  a note that stays wrong is given up:
    input: *change
    models:
      draft: [{text: Exports are now twice as fast.}]
      accuracy: [{json: {reasoning: The change says nothing of speed., scores: {accurate: 0.2, useful: 0.8}}}]
    expect:
      output: {text: null, reason: The change says nothing of speed.}
      calls: {draft: 3}
