package nodes

import (
	"cmp"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
)

// The ports that every approval has.
const (
	PortApproved = "approved"
	PortRejected = "rejected"
)

// Approval waits for a person.
type Approval struct {
	Mode    string   `json:"approval_mode" enum:"approve_reject"`
	Actions []Action `json:"actions"`
	Display struct {
		Show []Shown `json:"show"`
	} `json:"display"`

	Notification *struct {
		Channels   []string `json:"channels" enum:"email,slack,webhook"`
		Recipients []string `json:"recipients"`
		Message    Template `json:"message"`
	} `json:"notification" inert:"nothing is sent; answer with agentforge respond, or through the API"`
	TimeoutHours         float64  `json:"timeout_hours" inert:"the approval waits until it is answered"`
	OnTimeout            string   `json:"on_timeout" enum:"escalate,auto_approve,auto_reject" inert:"the approval waits until it is answered"`
	EscalationRecipients []string `json:"escalation_recipients" inert:"the approval waits until it is answered"`
}

// Action is an answer that a person can give. Its value is its port.
type Action struct {
	At            finding.Position
	Value         string `json:"value" required:"name it; the name is its port"`
	Label         string `json:"label"`
	RequiresInput bool   `json:"requires_input"`
}

// Shown is a value that the person sees, under the expression that names it.
type Shown struct {
	Label string
	Template
}

// UnmarshalNode reads an expression, with or without its braces.
func (s *Shown) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if !d.Expect(key, node, document.String) {
		return
	}
	source := *node
	if s.Label = node.Text; s.Label == "cost_so_far" {
		source.Text = "execution.cost_usd"
	}
	if !strings.Contains(source.Text, "{{") {
		source.Text = "{{" + source.Text + "}}"
	}
	s.Template.UnmarshalNode(d, key, &source)
}

// AllActions lists approved, rejected and then the further actions.
func (a *Approval) AllActions() []Action {
	actions := []Action{{Value: PortApproved, Label: "Approve"}, {Value: PortRejected, Label: "Reject"}}
	for _, action := range a.Actions {
		if i := slices.IndexFunc(actions, func(known Action) bool { return known.Value == action.Value }); i >= 0 {
			action.Label = cmp.Or(action.Label, actions[i].Label)
			actions[i] = action
		} else {
			actions = append(actions, action)
		}
	}
	return actions
}

// Ports implements Spec.
func (a *Approval) Ports() []string {
	var ports []string
	for _, action := range a.AllActions() {
		ports = append(ports, action.Value)
	}
	return ports
}

// Uses implements Spec.
func (a *Approval) Uses() []Use {
	var uses []Use
	for _, shown := range a.Display.Show {
		uses = append(uses, shown.uses()...)
	}
	if a.Notification != nil {
		uses = append(uses, a.Notification.Message.uses()...)
	}
	return uses
}

// Shape implements Spec.
func (*Approval) Shape() *schema.Shape {
	text := schema.Of("string")
	return schema.Object(map[string]*schema.Shape{"decision": text, "actor": text, "comment": text, "input": nil, "value": nil})
}

// Check implements Checker.
func (a *Approval) Check(c Check) {
	ports := portNames{}
	for _, action := range a.Actions {
		if action.Value == PortError {
			c.Error(action.At, "invalid_value", `an action cannot be called "error"`, "choose another name")
		}
		ports.add(action.Value, action.At, c)
	}
}
