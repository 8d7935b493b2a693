cases:
  what the text lacks is null and named:
    input: {text: "Could we get a demo on 4 May 2027? Write to purchasing@example.com. Regards, the buying team of Example Ltd"}
    script: script.yaml
    expect:
      output_has:
        data: {organization: Example Ltd, phone: null, date: "2027-05-04"}
        missing: [name, phone]

  a value of the wrong type is asked for again:
    input: {text: Call 555 0100.}
    models:
      agent:
        - json: {data: {name: null, organization: null, email: null, phone: 5550100, date: null}, missing: []}
        - json: {data: {name: null, organization: null, email: null, phone: 555 0100, date: null}, missing: [name, organization, email, date]}
    expect:
      calls: {agent: 2}
      output_has: {data: {phone: 555 0100}}

  an empty text is refused:
    input: {text: ""}
    expect:
      error: {code: invalid_input}
