# Replies for a run without a key. The token counts are made up.
models:
  plain: [{text: Hot water for six hours with no power., input_tokens: 55, output_tokens: 9}]
  witty: [{text: Boil once. Brew all morning., input_tokens: 58, output_tokens: 8}]
  bold: [{text: The last kettle you will ever need., input_tokens: 52, output_tokens: 8}]
  judge:  # one verdict for each answer, in the order of the edges
    - {json: {reasoning: True but flat., scores: {honest: 1, memorable: 0.4}}, input_tokens: 240, output_tokens: 24}
    - {json: {reasoning: True and catchy., scores: {honest: 0.9, memorable: 0.9}}, input_tokens: 238, output_tokens: 24}
    - {json: {reasoning: Nothing supports it., scores: {honest: 0.2, memorable: 0.7}}, input_tokens: 239, output_tokens: 25}
