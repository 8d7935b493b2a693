package model

import (
	"slices"

	"agentforge/shared/secret"
)

// opaque are the fields of a native turn that only its provider can read. By chance they may look like anything.
var opaque = []string{"signature", "thoughtSignature", "thought_signature", "encrypted_content", "data", "id", "call_id"}

// Redacted returns the reply as it may be stored. A provider refuses a signed turn that was edited,
// so Native is kept as it is or not at all; without it, the turn goes back as another model's would.
func (r *Reply) Redacted(secrets *secret.Set) any {
	clean, changed := *r, false
	watch := func(redact func(string) string, text string) string {
		redacted := redact(text)
		changed = changed || redacted != text
		return redacted
	}
	clean.Text, clean.Reasoning, clean.Stop = watch(secrets.Redact, r.Text), watch(secrets.Redact, r.Reasoning), Stop(watch(secrets.Redact, string(r.Stop)))
	clean.ToolCalls = nil
	for _, call := range r.ToolCalls {
		clean.ToolCalls = append(clean.ToolCalls, ToolCall{watch(secrets.RedactKnown, call.ID), watch(secrets.Redact, call.Name), watch(secrets.Redact, call.Arguments)})
	}
	secret.EditJSON(string(r.Native), func(key, text string) string {
		if slices.Contains(opaque, key) {
			return watch(secrets.RedactKnown, text)
		}
		return watch(secrets.Redact, text)
	})
	if changed {
		clean.Native = nil
	}
	return &clean
}
