cases:
  an answer comes with its quote:
    input:
      question: How long do I have to return an order?
      context:
        - Orders ship within two working days.
        - You can return an order within 30 days of delivery.
    script: script.yaml
    expect:
      output_has: {answered: true, quotes: [You can return an order within 30 days of delivery.]}

  a question that the context does not settle is not answered:
    input: {question: Do you ship to Norway?, context: Orders ship within two working days.}
    models:
      agent: [{json: {quotes: [], answered: false, answer: I could not find that in the sources.}}]
    expect:
      output_has: {answered: false, quotes: []}

  input without a question is refused:
    input: {context: Orders ship within two working days.}
    expect:
      error: {code: invalid_input}
