package notify

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnApprovalAsMail(t *testing.T) {
	sent := Email(approval(), "lead@example.com")
	assert.Equal(t, "Approval needed: refund", sent.Subject)
	assert.Equal(t, `Approval needed: refund

> Send it?

| To:
|     Zoë

| Amount:
|     9007199254740993

Review and answer:
https://example.com/approve/token

Workspace: team
Run: r1
Step: review
Cost so far: $0.25
Answer by: Wed 2 Jan 2030, 04:04 UTC
`, sent.Text)
	assert.Contains(t, sent.HTML, `<a href="https://example.com/approve/token"`)
}

func TestHostileTextStaysTextInAMail(t *testing.T) {
	sent := Email(hostileApproval(), "lead@example.com")
	assert.NotContains(t, sent.Subject, "\n")
	assert.NotRegexp(t, "[\r\u2028\u202e\x1b]", sent.Subject+sent.Text+sent.HTML)
	assert.Contains(t, sent.Text, "[U+202E]")
	assert.NotContains(t, sent.Text, "\nBcc:")
	assert.Equal(t, 1, strings.Count(sent.Text, "\nReview and answer:"))
	assert.Equal(t, 1, strings.Count(sent.HTML, "<a "))
}

func TestALongMailSaysThatItWasCut(t *testing.T) {
	m := approval()
	m.Text = strings.Repeat("x", 1<<20)
	sent := Email(m, "lead@example.com")
	for _, part := range []string{sent.Text, sent.HTML} {
		assert.Less(t, len(part), 10_000)
		assert.Contains(t, part, "The page has all of it.")
	}
}

func TestMailsWithoutAPage(t *testing.T) {
	for want, m := range map[string]Message{
		"agentforge runs resume r1 with --add-usd": {Event: Waiting, Reason: "budget", Run: "r1"},
		"Run failed: refund":                       {Event: Ended, Status: "failed", Workflow: "refund"},
		"Budget alert: team":                       {Event: Alert, Workspace: "team"},
		"[Escalated] Approval needed":              {Event: Waiting, Reason: "approval", Escalated: true},
	} {
		sent := Email(m, "lead@example.com")
		assert.Contains(t, sent.Text, want)
		assert.Contains(t, sent.HTML, want)
		assert.NotContains(t, sent.HTML, "<a ")
	}
}
