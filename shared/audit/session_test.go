package audit_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheHistoryOfASessionIsUntrusted(t *testing.T) {
	const session, trusted = "/session: {key: context.chat}", "/session: {key: context.chat, trust: trusted}"
	try(t, "untrusted_write",
		blocks("an agent that writes", "give the session trust: trusted", "own -> booker -> out", session),
		blocks("it behind an approval", "the history of booker's session", "own -> ok -> booker -> out", session),
		blocks("it in its only turn", "the history of b's session", "own -> b -> out", session, "b: {type: agent, model: ollama/small, max_iterations: 1, tools: [erp.book]}"),
		blocks("what is made from it", "the history of draft's session", "own -> draft -> post -> out", session),
		blocks("a workflow that the agent calls", "the history of a's session", "own -> a -> out", session, "a: {type: agent, model: ollama/small, tools: [{workflow: pays.yaml}]}"),
		blocks("a trusted history that an untrusted key chooses", "context.chat", "in -> ok -> booker -> out", trusted),
		passes("a trusted history", "own -> booker -> out", trusted),
		passes("an answer that a person has seen", "own -> draft -> ok -> post -> out", session),
		passes("calls that are approved", "in -> a -> out", session, "a: {type: agent, model: ollama/small, tools: [{server: erp, tool: book, approval: true}]}"),
	)
}

func TestAHistoryCountsInTheCost(t *testing.T) {
	cost := func(lines ...string) int64 {
		return int64(check(t, flow("flow", "in -> a -> out", append(lines, "a: {type: agent, model: openai/gpt-4o}")...), "").Cost.Nodes[0].Expected)
	}
	const perToken = 2500 // nano-dollars
	require.InDelta(t, 16_000*perToken, cost("/session: {key: context.chat}")-cost(), 20*perToken)
	require.InDelta(t, 1000*perToken, cost("/session: {key: context.chat, max_tokens: 1000}")-cost(), 20*perToken)
}
