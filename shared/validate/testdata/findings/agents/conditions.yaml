name: conditions
model: openai/gpt-4o-mini
input_schema: {type: object, properties: {tier: {type: string}}}
retry_policy: {max_retries: 1}
retry_options: {attempts: 2}
tools:
  - database.search: input.teir == 'gold'
  - command.count: context.admin ==
  - knowledge.faq:
