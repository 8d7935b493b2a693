package nodes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
	"agentforge/shared/workspace"
)

// The ports that every approval has.
const (
	PortApproved = "approved"
	PortRejected = "rejected"
)

// The modes in which a person gives a value with the approval.
const (
	ProvideInput = "provide_input"
	EditOutput   = "edit_output"
)

// Approval waits for a person.
type Approval struct {
	Mode string `json:"approval_mode" enum:"approve_reject,provide_input,edit_output" default:"approve_reject" doc:"Whether the person only decides, gives a value, or may edit what came in."`
	// Schema is what the person's value must fit.
	Schema    Schema    `json:"schema" doc:"What the person's value must fit."`
	Actions   []Action  `json:"actions" doc:"Further answers, each of which adds a port."`
	Approvers Approvers `json:"approvers" doc:"Who alone may answer: email addresses or groups. They must sign in."`
	Display   struct {
		Show []Shown `json:"show" doc:"Expressions, or cost_so_far. By default the run's input and what came in."`
	} `json:"display" doc:"What the person sees."`

	Notification *struct {
		At finding.Position
		workspace.Audience
		Message Template `json:"message" doc:"What they are told. By default the node's description."`
	} `json:"notification" doc:"Who is told, and how."`
	TimeoutHours         float64  `json:"timeout_hours" min:"0.00001" max:"8000" doc:"How long it waits. By default for ever."`
	OnTimeout            string   `json:"on_timeout" enum:"escalate,auto_approve,auto_reject" doc:"What follows at the deadline. By default it rejects, or escalates if there are escalation_recipients."`
	EscalationRecipients []string `json:"escalation_recipients" doc:"The email addresses that are told when it escalates."`
}

// Patience is how long it waits before it times out, or 0 for ever.
func (a *Approval) Patience() time.Duration {
	return time.Duration(a.TimeoutHours * float64(time.Hour))
}

// TimeoutAction is the answer that a timeout gives, or "" if it escalates. Unless told, it never approves.
func (a *Approval) TimeoutAction() string {
	switch {
	case a.OnTimeout == "auto_approve":
		return PortApproved
	case a.OnTimeout == "escalate" || (a.OnTimeout == "" && a.EscalationRecipients != nil):
		return ""
	}
	return PortRejected
}

// Action is an answer that a person can give. Its value is its port.
type Action struct {
	At            finding.Position
	Value         string `json:"value" required:"name it; the name is its port" doc:"The answer's name, which is its port."`
	Label         string `json:"label" doc:"The text on its button."`
	RequiresInput bool   `json:"requires_input" default:"false" doc:"Demands a comment or an input."`
	// Approves has the audit count a further action as an approval of what was shown.
	Approves bool `json:"approves" default:"false" doc:"Has the audit count this answer as an approval of what was shown."`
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
	if a.Notification != nil {
		checkAudience(c, a.Notification.At, a.Notification.Audience)
	}
	checkAudience(c, c.At, workspace.Audience{Recipients: a.EscalationRecipients})
	switch {
	case a.Schema.Schema != nil && a.Mode != ProvideInput && a.Mode != EditOutput:
		c.Error(a.Schema.At, "invalid_value", "only an approval that takes a value has a schema", "set approval_mode: provide_input, or remove it")
	case a.Mode == ProvideInput && a.TimeoutAction() == PortApproved:
		c.Error(c.At, "invalid_value", "a timeout cannot provide the input", "use on_timeout: auto_reject or escalate")
	case a.TimeoutHours == 0 && (a.OnTimeout != "" || a.EscalationRecipients != nil):
		c.Warn(c.At, "no_effect", c.Name+" never times out", "add timeout_hours")
	}
}
