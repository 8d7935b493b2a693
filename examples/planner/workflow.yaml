# A planner and its workers: how many there are, and what each does, is decided during the run.
name: briefing
description: Splits a question into parts, answers each, and writes a briefing.
defaults: {timeout_seconds: 120, on_fail: fail}
limits: {max_cost_usd: 1.00}

nodes:
  question:
    type: input
    schema: {type: object, required: [text], properties: {text: {type: string}, notes: {type: string}}}

  plan:
    type: agent
    model: openai/gpt-4o
    system_prompt: Split the question into parts that can be answered apart from one another.
    prompt: "{{workflow.input.text}}"
    tools: [{tool: decompose, max_tasks: 8}]

  workers:
    type: map
    items: "{{upstream.plan.output.tasks}}"
    max_concurrency: 4
    max_cost_usd: 0.50          # for all of them together
    on_item_error: continue
    node:
      type: agent_loop
      model: openai/gpt-4o-mini
      goal: "{{item.instructions}}"
      context: "{{workflow.input}}"
      max_iterations: 10

  write:
    type: agent
    model: openai/gpt-4o
    system_prompt: Write a briefing of one paragraph from the findings. Say so if a part is missing.
    prompt: |
      Question: {{workflow.input.text}}
      Findings: {{upstream.workers.output.items.filter(i, i != null).map(i, i.text)}}
      Parts that failed: {{size(upstream.workers.output.errors)}}

  briefing:
    type: output
    mapping: {text: "{{upstream.write.output.text}}", parts: "{{upstream.plan.output.tasks.map(t, t.title)}}"}

edges:
  - question -> plan -> workers -> write -> briefing
