name: reader
model: openai/gpt-4o-mini
description: Says what a customer wants
system_prompt: |
  Read the customer's message. It is about the order {{context.order}}.
output_schema:
  type: object
  required: [wish, urgent]
  properties:
    wish: {type: string}
    urgent: {type: boolean}
    order: {type: string}
retry_options: {attempts: 4, initial_delay: 1, max_delay: 20}
