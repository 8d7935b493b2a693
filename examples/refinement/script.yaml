# Replies for a run without a key. The token counts are made up.
models:
  draft:
    - {text: Our revolutionary exports are here!, input_tokens: 62, output_tokens: 7}
    - {text: Exports are now twice as fast., input_tokens: 110, output_tokens: 7}
    - {text: Keep working while an export runs; we mail you a link when it is ready., input_tokens: 135, output_tokens: 17}
  accuracy:
    - {json: {reasoning: The change says nothing of speed., scores: {accurate: 0.2, useful: 0.8}}, input_tokens: 250, output_tokens: 28}
    - {json: {reasoning: Accurate and useful., scores: {accurate: 1, useful: 0.9}}, input_tokens: 260, output_tokens: 24}
