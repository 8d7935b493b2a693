package audit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGuardrailsClearNothingAndCanTaint(t *testing.T) {
	const mixesIn = `draft: {type: agent, model: ollama/small, prompt: Hi, guardrails: {output: [{type: custom, mode: %s, function: "def run(value, context): return {'passed': False, 'value': context}"}]}}`
	try(t, "untrusted_write",
		blocks("guarded input", "can reach crm.refund", "in -> pay -> out", "/guardrails: {input: [{type: prompt_injection}, {type: pii, mode: redact}]}"),
		blocks("a function that redacts with the context", "which no approval has shown", "in -> ok -> draft -> post -> out", fmt.Sprintf(mixesIn, "redact")),
		passes("one that only blocks", "in -> ok -> draft -> post -> out", fmt.Sprintf(mixesIn, "block")),
		blocks("what a Lambda has fetched", "the result of lambda.peek", "own -> pay -> out", "/guardrails: {input: [{type: custom, mode: redact, function: {lambda: peek}}]}"),
		blocks("it in the input, beside what before makes", "the result of lambda.peek", "own -> pay -> out", rewords,
			"/guardrails: {input: [{type: custom, mode: redact, function: {lambda: peek}}]}"),
		passes("a trusted input, of which only before has read the context", "own -> pay -> out", quotes, "/guardrails: {input: [{type: pii, mode: redact}]}"),
	)
	try(t, "unhandled_error", passes("an input and an output", "in -> out", "/defaults: {}", "/guardrails: {input: [{type: pii}], output: [{type: pii}]}"))
	try(t, "guardrail_writes", example{"blocks a Lambda that writes", flow("flow", "own -> out", "/guardrails: {input: [{type: custom, function: {lambda: deploy}}]}"), "", "may write"})
}

func TestJudgesAreModels(t *testing.T) {
	try(t, "ungated_frontier",
		blocks("a judge", "openai/dear", "in -> out", "/guardrails: {output: [{type: moderation, model: openai/dear}]}"),
		blocks("a judge by default, before the agent's approval", "ollama/huge", "in -> ok -> a -> out", "a: {type: agent, model: ollama/huge}", "/guardrails: {input: [{type: moderation}]}"),
		passes("one after it", "in -> ok -> a -> out", "a: {type: agent, model: ollama/huge}", "/guardrails: {output: [{type: moderation}]}"),
	)
	const noOpenAI = "policy: {denied_providers: [openai]}"
	try(t, "denied_provider",
		blocks("the endpoint", "omni-moderation-latest", "in -> out", "/guardrails: {input: [{type: moderation}]}").under(noOpenAI),
		passes("the agent's own model", "in -> draft -> out", "/guardrails: {input: [{type: moderation}]}").under(noOpenAI),
	)
	cost := check(t, flow("flow", "in -> draft -> out", "/guardrails: {input: [{type: moderation, model: openai/round}]}"), "").Cost
	require.Equal(t, []any{"moderation", "0.0015"}, []any{cost.Nodes[0].Guardrail, cost.Expected.Decimal()})
	require.Greater(t, cost.WorstCase, cost.Expected)
}
