models:
  agent:
    - json:
        problems: [The keys are in single quotes., There is a comma after the last field.]
        status: repaired
        value: {order: 1042, paid: true}
      input_tokens: 270
      output_tokens: 45
