# Replies for a run without a key. The token counts are made up.
models:
  extract:
    - json:
        decisions:
          - {what: write the announcement, owner: Support}
          - {what: update the FAQ, owner: Support}
          - {what: freeze deploys on Thursday, owner: Platform}
      input_tokens: 170
      output_tokens: 48
  write:
    - {text: Support writes the announcement and updates the FAQ. Platform freezes deploys on Thursday., input_tokens: 85, output_tokens: 18}
