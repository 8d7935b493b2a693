package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

// refunds asks a person only above $1,000.
const refunds = `name: test
defaults: {timeout_seconds: 60, on_fail: fail}
nodes:
  request: {type: input}
  size: {type: router, conditions: [{name: large, expression: "input.amount > 1000"}, {name: small, expression: "true"}]}
  review: {type: approval}
  pay: {type: tool, tool: shop.upsert, input_mapping: {amount: "{{input.amount}}"}}
  paid: {type: output}
  refused: {type: output}
edges: [request -> size, size.large -> review -> pay -> paid, size.small -> pay, review.rejected -> refused]
`

const smallRefunds = "policy: {waivers: [{rule: untrusted_write, workflow: test, node: pay, reason: Refunds up to $1000 need nobody}]}\n"

type findings struct {
	Findings []struct {
		Rule, Severity, Node, Message, Waived string
		Path                                  []string
		Line                                  int
	}
}

func TestTheAuditBlocksActivationUntilAnAdminWaivesTheFinding(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.configure(s.tools.config() + "policy: {}")
	var saved, refused, allowed, warned findings
	s.post("/workflows/test/versions", refunds).into(t, http.StatusCreated, &saved)
	require.Equal(t, "warning", saved.Findings[0].Severity)
	s.activate(1).into(t, http.StatusUnprocessableEntity, &refused)
	require.Len(t, refused.Findings, 1)
	blocker := refused.Findings[0]
	require.Equal(t, []any{"untrusted_write", "error", "pay", 7, []string{"request", "size.small", "pay"}}, []any{blocker.Rule, blocker.Severity, blocker.Node, blocker.Line, blocker.Path})

	draft := s.post("/workflows/test/executions", object{"version": 1, "input": object{"amount": 5000}})
	if auditsDrafts {
		require.Contains(t, draft.problem(t, http.StatusUnprocessableEntity, "invalid_definition"), "request -> size.small -> pay")
	} else {
		draft.into(t, http.StatusCreated, &run{})
	}

	s.configure(s.tools.config() + smallRefunds)
	s.activate(1).into(t, http.StatusOK, &allowed)
	require.Equal(t, []string{"warning", "Refunds up to $1000 need nobody"}, []string{allowed.Findings[0].Severity, allowed.Findings[0].Waived})
	logged, details := s.logOf("test")
	require.Equal(t, []string{"owner version.saved 1", "owner version.activated 1"}, logged)
	require.Equal(t, []any{object{"rule": "untrusted_write", "node": "pay", "reason": "Refunds up to $1000 need nobody"}}, details[1]["waived"])

	// The admin who takes the waiver back is told what stays active.
	s.send(http.MethodPut, "/workspace", s.tools.config()).into(t, http.StatusOK, &warned)
	require.Len(t, warned.Findings, 1)
	require.Contains(t, warned.Findings[0].Message, "version 1 of test stays active")
	s.get("/workflows/test/versions/1/audit").into(t, http.StatusOK, &refused)
	require.Equal(t, "error", refused.Findings[0].Severity)
	started := &run{}
	s.post("/workflows/test/executions", object{"input": object{"amount": 5}}).into(t, http.StatusCreated, started)
	s.settle(started).completedWith(t, `{"amount": 5}`)
}
