name: broken
type: assistant
model: openai/gpt-4o
system_prompt: "{{upstream.nobody.output}} {{skill.absent}}"
skills: {lost: lost.md, outside: ../../agentforge.yaml}
files: [tone.md]
tools:
  - database.search
  - {tool: database.search, enabled: false}
  - {server: database, tool: search}
  - command.unregistered
  - command.export
  - {tool: command.count, fixed: {table: orders, warehouse: north}}
env:
  REGION: eu
  region: us
  ZONE: b
  LIST: [a, b]
  TEMPLATE: "{{input.text}}"
  ERP_TOKEN: "{{secret.ERP_TOKEN}}"
  no-name: x
