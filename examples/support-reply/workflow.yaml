name: support-reply
description: Answers a support ticket, and has a person check the answer.
defaults: {timeout_seconds: 60, on_fail: fail}
limits: {max_cost_usd: 0.50}

nodes:
  ticket:
    type: input
    schema:
      type: object
      required: [account, text]
      properties:
        account: {type: string}
        text: {type: string}

  classify:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Say whether this support ticket is about billing.
    output_schema:
      type: object
      required: [intent]
      properties:
        intent: {enum: [billing, other]}

  route:
    type: router
    conditions:
      - {name: billing, expression: "upstream.classify.output.intent == 'billing'"}
      - {name: other, expression: "true"}

  account:
    type: tool
    tool: crm.lookup
    input_mapping: {account: "{{workflow.input.account}}"}

  draft:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Write a short, friendly reply to the customer.
    prompt: |
      Ticket: {{workflow.input.text}}
      Account, if it was looked up: {{upstream.account.output}}

  review:
    type: approval
    description: May this reply go to the customer?

  redo: {type: retry, max_retries: 2}

  reply:
    type: output
    mapping:
      text: "{{upstream.draft.output.text}}"
      approved_by: "{{upstream.review.output.actor}}"

  give_up:
    type: output
    mapping: {text: null}

edges:
  - ticket -> classify -> route
  - route.billing -> account -> draft
  - route.other -> draft
  - draft -> review -> reply
  - review.rejected -> redo -> draft
  - redo.exhausted -> give_up
