models:
  agent:
    - json:
        data: {name: null, organization: Example Ltd, email: purchasing@example.com, phone: null, date: "2027-05-04"}
        missing: [name, phone]
      input_tokens: 340
      output_tokens: 50
