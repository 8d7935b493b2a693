cases:
  the slogan that is true and catchy wins:
    input: {text: A kettle that keeps water hot for six hours without power.}
    script: script.yaml
    expect:
      path: [brief, plain, witty, bold, judge, best]
      output: {slogan: Boil once. Brew all morning., by: witty, score: 0.9}
      calls: {judge: 3}
      cost_usd: {max: 0.01}
