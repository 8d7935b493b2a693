name: responder
model: openai/gpt-4o-mini
description: Answers a customer
system_prompt: Answer the wish in two sentences. Promise no date.
