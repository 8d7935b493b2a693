package notify

import (
	"cmp"
	"slices"
	"strings"
)

const (
	openPage     = "Open the page"
	maxApprovers = 500
)

var headlines = map[string]string{
	"approval":        "Approval needed",
	"tool_approval":   "Tool call needs approval",
	"question":        "An agent has a question",
	"budget":          "Run paused at its budget",
	"escalation":      "A step needs help",
	"outcome_unknown": "A call's outcome is unknown",
	"step":            "Run paused before a step",
}

// title says what happened, and to which workflow.
func (m Message) title() string {
	title := cmp.Or(headlines[m.Reason], "A run is waiting")
	switch m.Event {
	case Ended:
		title = "Run " + name(cmp.Or(m.Status, Ended))
	case Alert:
		title = "Budget alert"
	}
	if m.Escalated {
		title = "[Escalated] " + title
	}
	if m.Scripted {
		title = "[Scripted] " + title
	}
	if subject := name(cmp.Or(m.Workflow, m.Workspace)); subject != "" {
		title += ": " + subject
	}
	return title
}

// facts are those that the message has, each on one line.
func (m Message) facts() []field {
	facts := []field{{"Workspace", name(m.Workspace)}, {"Run", name(m.Run)}, {"Step", name(m.Node)}}
	switch m.Event {
	case Waiting:
		facts = append(facts, field{"Cost so far", m.Cost.String()}, field{"Needs sign-in as", cut(oneLine(strings.Join(m.Approvers, ", ")), maxApprovers)})
	case Ended:
		facts = append(facts, field{"Cost", m.Cost.String()})
	}
	if !m.Deadline.IsZero() {
		facts = append(facts, field{"Answer by", m.Deadline.UTC().Format("Mon 2 Jan 2006, 15:04 MST")})
	}
	return slices.DeleteFunc(facts, func(fact field) bool { return fact.Value == "" })
}

// advice says how to go on where no button does.
func (m Message) advice() string {
	switch {
	case m.Event == Waiting && m.Reason == "budget":
		return "To go on, raise the limit that was reached: agentforge runs resume " + name(m.Run) +
			" with --add-usd, --add-tokens, --add-duration, --add-agent-calls or --add-steps."
	case m.URL == "" && m.Run != "":
		return "For more: agentforge runs show " + name(m.Run)
	}
	return ""
}

// cutNotice goes with a message that does not show everything.
func (m Message) cutNotice() string {
	if m.URL == "" {
		return "This message was cut to fit."
	}
	return "This message was cut to fit. The page has all of it."
}

func (a Action) label() string { return cmp.Or(oneLine(a.Label), oneLine(a.Value), "Answer") }
