cases:
  decisions are grouped by their owners:
    input: {transcript: Support writes the announcement and updates the FAQ. Platform freezes deploys on Thursday.}
    script: script.yaml
    expect:
      path: [meeting, extract, by_owner, write, notes]
      output_has:
        owners:
          Support: [write the announcement, update the FAQ]
          Platform: [freeze deploys on Thursday]
      cost_usd: {max: 0.001}
