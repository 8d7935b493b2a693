version: "1.0"
name: sound
type: llm
model: openai/gpt-4o
skills: {tone: tone.md}
