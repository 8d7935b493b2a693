cases:
  a draft goes back until it is plain:
    input: &change {text: Exports now run in the background. A mail with a link is sent when the file is ready.}
    models:
      draft: [{text: Our revolutionary exports are here!}, {text: Keep working while an export runs.}]
      accuracy: [{json: {reasoning: Accurate and useful., scores: {accurate: 1, useful: 0.9}}}]
    expect:
      path: [change, draft, style, style_retry, draft, style, accuracy, note]
      output: {text: Keep working while an export runs.}

  a note that stays wrong is given up:
    input: *change
    models:
      draft: [{text: Exports are now twice as fast.}]
      accuracy: [{json: {reasoning: The change says nothing of speed., scores: {accurate: 0.2, useful: 0.8}}}]
    expect:
      output: {text: null, reason: The change says nothing of speed.}
      calls: {draft: 3}
