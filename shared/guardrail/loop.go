package guardrail

import (
	"maps"

	"agentforge/shared/jsonvalue"
)

// bookkeeping is the fields of an agent loop's output that no model wrote.
var bookkeeping = []string{"usage", "leg_costs", "stopped", "iterations"}

// contentOfLoop returns what a loop has said, with its text once, and a function that makes an output of that again.
func contentOfLoop(output any) (any, func(any) any) {
	whole, _ := output.(map[string]any)
	content := maps.Clone(whole)
	for _, key := range append(bookkeeping, "message") {
		delete(content, key)
	}
	if jsonvalue.Text(content["messages"]) == "[]" {
		delete(content, "messages")
	}
	return content, func(guarded any) any {
		fields, _ := guarded.(map[string]any)
		restored := map[string]any{"text": "", "messages": []any{}}
		maps.Copy(restored, fields)
		for _, key := range bookkeeping {
			restored[key] = whole[key]
		}
		restored["message"] = map[string]any{"role": "assistant", "content": restored["text"]}
		return restored
	}
}
