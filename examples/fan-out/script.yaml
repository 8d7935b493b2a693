# Replies for a run without a key. The token counts are made up.
models:
  legal: [{text: Keeping data for ten years may break privacy law., input_tokens: 70, output_tokens: 11}]
  finance: [{text: Prices have no ceiling., input_tokens: 70, output_tokens: 5}]
  security: [{text: Our data outlives our control over it., input_tokens: 72, output_tokens: 8}]
  merge: [{json: {reason: Prices are open-ended and our data is kept too long., sign: false}, input_tokens: 150, output_tokens: 21}]
