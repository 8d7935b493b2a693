# A refinement loop: a draft goes back to its writer, with the reasons, until it is good enough.
name: release-note
description: Writes a release note that is short and accurate.
defaults: {timeout_seconds: 60, on_fail: fail}
limits: {max_cost_usd: 0.50}

nodes:
  change:
    type: input
    schema: {type: object, required: [text], properties: {text: {type: string}}}

  draft:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Write a release note for the change, for customers.

  # The check that costs nothing comes first.
  style:
    type: evaluator
    function: style.py
    on_fail: retry_upstream

  accuracy:
    type: evaluator
    judge_model: openai/gpt-4o
    criteria:
      - {name: accurate, description: Every claim follows from the change, weight: 0.7}
      - {name: useful, description: It says what the customer gains, weight: 0.3}
    passing_threshold: 0.8
    on_fail: retry_upstream
    max_retries: 2

  note: {type: output}
  give_up:
    type: output
    mapping: {text: null, reason: "{{upstream.accuracy.output.reasoning}}"}

edges:
  - change -> draft -> style -> accuracy -> note
  - accuracy.fail -> give_up    # once its retries are spent
