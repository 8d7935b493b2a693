cases:
  quotes and commas are repaired:
    input: {text: "{'order': 1042, 'paid': true,}"}
    script: script.yaml
    expect:
      output_has: {status: repaired, value: {order: 1042, paid: true}}

  a repair without its value is asked for again:
    input: {text: "[1, 2"}
    models:
      agent:
        - json: {problems: [The list is not closed.], status: repaired}
        - json: {problems: [The list is not closed.], status: repaired, value: [1, 2]}
    expect:
      calls: {agent: 2}
      output_has: {value: [1, 2]}

  prose cannot be repaired:
    input: {text: "Sorry, I cannot help with that."}
    models:
      agent: [{json: {problems: [There is no JSON in the text.], status: unrepairable}}]
    expect:
      output_has: {status: unrepairable}
