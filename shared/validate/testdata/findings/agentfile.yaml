name: lowered
type: sequential
model: openai/gpt-4o-mini
on_fail: fallback_branch
retry_options: {attempts: 0, initial_delay: 9, max_delay: 3, rerun_middleware: true}
middleware: |
  def before(content, context):
      try:
          return content
      except ValueError:
          pass
agents:
  - agents/conditions.yaml
  - agents/toolless.yaml
  - agents/untyped.yaml
  - absent
  - lowered
  - [nested]
