# Competing agents: three models answer the same brief, and a judge passes on the best answer.
name: slogan
description: Picks the best of three slogans.
defaults: {timeout_seconds: 60, on_fail: fail}
limits: {max_cost_usd: 0.50}

nodes:
  brief:
    type: input
    schema: {type: object, required: [text], properties: {text: {type: string}}}

  plain:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Write one plain, factual slogan for the product.
  witty:
    type: agent
    model: anthropic/claude-haiku-4-5
    system_prompt: Write one witty slogan for the product.
  bold:
    type: agent
    model: google/gemini-2.5-flash
    system_prompt: Write one bold slogan for the product.

  judge:
    type: evaluator
    evaluation_mode: llm_judge
    judge_model: openai/gpt-4o
    passing_threshold: 0.6
    criteria:
      - {name: honest, description: It claims nothing that the brief does not support, weight: 2}
      - {name: memorable, description: It is short and easy to repeat, weight: 1}

  best:
    type: output
    mapping:
      slogan: "{{upstream.judge.output.value.text}}"
      by: "{{upstream.judge.output.winner}}"
      score: "{{upstream.judge.output.score}}"

edges:
  - brief -> [plain, witty, bold] -> judge -> best
