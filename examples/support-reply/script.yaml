# Replies for a run without a key. The token counts are made up.
models:
  classify:
    - {json: {intent: billing}, input_tokens: 96, output_tokens: 6}
  draft:
    - text: You were charged twice for INV-2291, and we have refunded the second $49. Sorry about that!
      input_tokens: 118
      output_tokens: 27
    - text: The second charge of $49 for INV-2291 has been refunded.
      input_tokens: 176
      output_tokens: 17
live_tools: [crm.lookup]
