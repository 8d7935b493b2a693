cases:
  a status report is summarized:
    input:
      text: >-
        The move to the new billing system slips from 3 March to 17 March, because 4% of the imported invoices had
        the wrong tax rate. Finance has corrected the rates, and will check them again on 10 March. Customers are
        not affected. Support may need two more people in the first week.
    script: script.yaml
    expect:
      calls: {agent: 1}
      output_has: {summary: "The billing move slips two weeks, to 17 March, over wrong tax rates. Customers are not affected."}

  an answer without key points is asked for again:
    input: {text: The office is closed on Friday., focus: dates}
    models:
      agent:
        - json: {summary: The office is closed on Friday.}
        - json: {summary: The office is closed on Friday., key_points: [The office is closed on Friday.]}
    expect:
      calls: {agent: 2}
      output_has: {key_points: [The office is closed on Friday.]}

  an empty text is refused:
    input: {text: ""}
    expect:
      error: {code: invalid_input}
