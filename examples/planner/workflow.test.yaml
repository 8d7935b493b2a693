cases:
  each part gets a worker:
    input: {text: "Should we move our nightly jobs to Lambda?"}
    script: script.yaml
    expect:
      path: [question, plan, workers, "workers[0]", "workers[1]", write, briefing]
      output: {text: Move the short jobs now; split the long ones first., parts: [Cost, Limits]}
      calls: {workers: 2}
