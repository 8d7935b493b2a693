# Fan out and merge: three agents read the same text side by side, and a fourth joins what they found.
name: contract-review
description: Reviews a clause from three sides.
defaults: {timeout_seconds: 60, on_fail: fail}
limits: {max_cost_usd: 0.25}

nodes:
  clause:
    type: input
    schema: {type: object, required: [text], properties: {text: {type: string}}}

  legal:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Name the clause's main legal risk, in one sentence.
  finance:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Name the clause's main financial risk, in one sentence.
  security:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Name the clause's main risk to our data, in one sentence.

  merge:
    type: agent
    model: openai/gpt-4o
    system_prompt: Weigh the three reviews, and say whether we should sign.
    output_schema:
      type: object
      required: [reason, sign]
      properties: {reason: {type: string}, sign: {type: boolean}}

  advice: {type: output}

edges:
  - clause -> [legal, finance, security] -> merge -> advice
