// Package notify words a notification for email, Slack and webhooks, and
// posts the last two. What comes from users and models stays text in each.
package notify

import (
	"encoding/json"
	"time"

	"agentforge/shared/money"
)

// The events.
const (
	Waiting = "waiting" // a run waits for a person
	Ended   = "ended"   // a run is over
	Alert   = "alert"   // a monthly budget needs attention
)

// Message is one notification.
type Message struct {
	// ID stays the same when a send is retried.
	ID                       string
	Event                    string
	Workspace, Workflow, Run string
	// Status is completed, failed or cancelled once the run has ended.
	Status       string
	Node, WaitID string
	// Reason is why the run waits: approval, tool_approval, question, budget, escalation, outcome_unknown or step.
	Reason string
	// Text is the question, the run's error or the alert.
	Text string
	// Shown is a JSON object of label to value.
	Shown        json.RawMessage
	Cost         money.USD
	At, Deadline time.Time
	// Escalated is set once those who were asked first have let their time pass.
	Escalated bool
	// Scripted is set if the run's models and tools are replaced by a script.
	Scripted bool
	// URL is the signed page, and may be empty. Token is what a Slack button sends back.
	URL, Token string
	Actions    []Action
	// Approvers, if any, are who alone may answer, on the page and signed in.
	Approvers []string
}

// Action is an answer that a person may give.
type Action struct {
	Value, Label string
	// NeedsForm is set if the answer takes more than a press, such as a reason.
	NeedsForm bool
}
