# Replies for a run without a key. The token counts are made up.
models:
  plan:
    - tool_calls:
        - tool: decompose
          arguments:
            tasks:
              - {title: Cost, instructions: Compare what the jobs cost now with what they would cost on Lambda.}
              - {title: Limits, instructions: Find the jobs that Lambda's limits rule out.}
      input_tokens: 190
      output_tokens: 62
  workers[0]: [{text: Ninety minutes a night would cost a few dollars a month., input_tokens: 105, output_tokens: 13}]
  workers[1]: [{text: Jobs above 15 minutes must be split., input_tokens: 101, output_tokens: 9}]
  write: [{text: Move the short jobs now; split the long ones first., input_tokens: 120, output_tokens: 12}]
