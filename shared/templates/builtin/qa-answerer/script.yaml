models:
  agent:
    - json:
        quotes: [You can return an order within 30 days of delivery.]
        answered: true
        answer: You have 30 days from delivery.
      input_tokens: 270
      output_tokens: 40
