# A pipeline: each agent works on what the one before it made.
name: meeting-notes
description: Turns a transcript into decisions, and those into a short message.
defaults: {timeout_seconds: 60, on_fail: fail}
limits: {max_cost_usd: 0.10}

nodes:
  meeting:
    type: input
    schema: {type: object, required: [transcript], properties: {transcript: {type: string}}}

  extract:
    type: agent
    model: openai/gpt-4o-mini
    fallback_model: google/gemini-2.5-flash
    system_prompt: List what was decided in the meeting, and who owns each decision.
    output_schema:
      type: object
      required: [decisions]
      properties:
        decisions:
          type: array
          items: {type: object, required: [what, owner], properties: {what: {type: string}, owner: {type: string}}}

  by_owner:
    type: transform
    function: |
      def run(value, context):
          owners = {}
          for decision in value["decisions"]:
              owners.setdefault(decision["owner"], []).append(decision["what"])
          return owners

  write:
    type: agent
    model: openai/gpt-4o-mini
    system_prompt: Write a message of at most three sentences that tells each team what it has to do.

  notes:
    type: output
    mapping: {message: "{{upstream.write.output.text}}", owners: "{{upstream.by_owner.output}}"}

edges:
  - meeting -> extract -> by_owner -> write -> notes
