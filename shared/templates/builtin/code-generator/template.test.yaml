cases:
  a function comes with its tests:
    input: {description: "Remove the duplicates from a list, and keep its order."}
    script: script.yaml
    expect:
      output_has: {language: Python, assumptions: [The items can be hashed.]}

  an answer without code is asked for again:
    input: {description: Print the date., language: Shell}
    models:
      agent:
        - json: {assumptions: [], language: Shell, code: "", tests: "", explanation: Use date.}
        - json: {assumptions: [], language: Shell, code: date +%F, tests: "", explanation: It prints today's date.}
    expect:
      calls: {agent: 2}
      output_has: {code: date +%F}

  input without a description is refused:
    input: {language: Go}
    expect:
      error: {code: invalid_input}
