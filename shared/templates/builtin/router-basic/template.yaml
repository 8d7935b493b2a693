name: router-basic
version: 1.0.0
description: Routes input based on keyword matching
author: AgentForge
category: routing
tags: [keywords, support, no-model]

agent_config:
  type: router
  text: "{{input.text}}"
  keywords:
    billing: [invoice, invoices, refund, charge, charged, payment]
    technical: [error, crash, crashes, bug, not working]
    sales: [price, pricing, quote, demo, upgrade]
  conditions:
    - {name: other, expression: "true"}

input_schema:
  type: object
  required: [text]
  properties:
    text: {type: string}

customizable_params:
  - name: routes
    path: agent_config.keywords
    label: Routes
    description: Each route's keywords. The first route with one in the text is taken, or else other
    type: object
    schema: {minProperties: 1}
