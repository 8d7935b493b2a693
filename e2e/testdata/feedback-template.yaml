# template.yaml
name: "customer-feedback-analyzer"
version: "1.2.0"
description: "Analyzes customer feedback and extracts actionable themes"
author: "agentforge-community"
license: "MIT"
category: "analysis"
tags: ["nlp", "sentiment", "feedback"]
agent_config:
  model:
    provider: "openai"
    model_id: "gpt-4o-mini" # cost-efficient default
    temperature: 0.2
  system_prompt: |
    You are a customer feedback analyst. Find the themes that recur, with quotes as evidence.
  tools:
    - server: "web-search" # optional, user can disable
      tool: "search"
      required: false
  input_schema:
    type: object
    required: ["feedback_text"]
    properties:
      feedback_text: { type: string }
      source: { type: string }
      date_range: { type: string }
  output_schema:
    type: object
    properties:
      themes:
        type: array
        items:
          type: object
          properties:
            theme: { type: string }
            sentiment: { type: string }
            evidence: { type: array, items: { type: string } }
            priority: { type: string, enum: [high, medium, low] }
      executive_summary: { type: string }
      total_feedback_analyzed: { type: integer }
customizable_params:
  - path: "agent_config.model.temperature"
    label: "Creativity Level"
    type: "number"
    min: 0
    max: 1
    default: 0.2
  - path: "agent_config.model.model_id"
    label: "Model"
    type: "select"
    options: ["gpt-4o", "gpt-4o-mini", "claude-sonnet-4-20250514"]
    default: "gpt-4o-mini"
