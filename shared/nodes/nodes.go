// Package nodes describes each node type: its settings, ports and output.
// It is pure; what a node does is in its handler under functions/.
package nodes

import (
	"cmp"
	"slices"

	"agentforge/shared/expr"
	"agentforge/shared/finding"
	"agentforge/shared/money"
	"agentforge/shared/schema"
	"agentforge/shared/workspace"
)

// Ports that several types have.
const (
	PortOut   = "out"
	PortError = "error"
)

// Type is a kind of node.
type Type struct {
	Name    string
	Aliases []string
	New     func() Spec
	// function is the name of its Lambda, where its own is no name for a Go package.
	function string
	// Gate is set if it holds back what comes in until it has been judged.
	Gate bool
	// PassesThrough is set if the nodes after it get what came in, not its output.
	PassesThrough bool
}

// Function is the name of the type's Lambda, and of its folder.
func (t *Type) Function() string { return cmp.Or(t.function, t.Name) }

// The node types.
var (
	InputType     = &Type{Name: "input", Aliases: []string{"trigger"}, New: newSpec[Input]}
	OutputType    = &Type{Name: "output", New: newSpec[Output]}
	TransformType = &Type{Name: "transform", New: newSpec[Transform]}
	RetryType     = &Type{Name: "retry", New: newSpec[Retry], PassesThrough: true}
	RouterType    = &Type{Name: "router", Aliases: []string{"decision"}, New: newSpec[Router], PassesThrough: true}
	AgentType     = &Type{Name: "agent", New: newSpec[Agent]}
	AgentLoopType = &Type{Name: "agent_loop", New: newSpec[AgentLoop], function: "agentloop"}
	ToolType      = &Type{Name: "tool", Aliases: []string{"action"}, New: newSpec[Tool]}
	EvaluatorType = &Type{Name: "evaluator", New: newSpec[Evaluator], Gate: true, PassesThrough: true}
	MapType       = &Type{Name: "map", New: newSpec[Map], function: "mapper"}
	SubflowType   = &Type{Name: "subflow", New: newSpec[Subflow]}
	ApprovalType  = &Type{
		Name: "approval", Aliases: []string{"hitl", "human_approval"}, New: newSpec[Approval], Gate: true, PassesThrough: true,
	}

	Types = []*Type{
		InputType, OutputType, TransformType, RetryType, RouterType, AgentType, AgentLoopType, ToolType, EvaluatorType, ApprovalType, MapType, SubflowType,
	}
)

func newSpec[T any, P interface {
	*T
	Spec
}]() Spec {
	return P(new(T))
}

// Lookup returns the type with this name or alias, or nil.
func Lookup(name string) *Type {
	for _, t := range Types {
		if t.Name == name || slices.Contains(t.Aliases, name) {
			return t
		}
	}
	return nil
}

// Spec is the settings of one node. Its methods also work on settings that were read with errors.
type Spec interface {
	// Ports lists the ports, the default first.
	Ports() []string
	// Uses lists the expressions.
	Uses() []Use
	// Shape is what is known of the output.
	Shape() *schema.Shape
}

// Calls says what a node calls. One that calls anything needs a timeout and a claim.
type Calls int

// What a node may call.
const (
	CallsNothing Calls = iota
	// CallsOut is a tool or a user's code.
	CallsOut
	CallsModel
)

// Caller is a Spec that may call something.
type Caller interface {
	Calls() Calls
}

// Checker is a Spec whose settings depend on one another or on the workspace.
type Checker interface {
	Check(Check)
}

// Check is what a Checker is handed.
type Check struct {
	finding.Report
	At finding.Position
	// Name words the node, as in "agent node classify".
	Name      string
	Catalogue *workspace.Config
	// Capped is set if a limit in dollars applies to the node.
	Capped bool
}

// Use is one expression in a node's settings.
type Use struct {
	At   finding.Position
	Refs []expr.Ref
	// Extra lists the roots that exist only here, such as a tool's result.
	Extra []string
}

func withRoot(root string, uses []Use) []Use {
	for i := range uses {
		uses[i].Extra = append(uses[i].Extra, root)
	}
	return uses
}

// Common is the settings that every node has.
type Common struct {
	TypeName    string `json:"type" doc:"What the node does."`
	Name        string `json:"name" doc:"A label for people."`
	Description string `json:"description" doc:"What the node is for."`
	Join        string `json:"join" enum:"any,all" default:"any" doc:"Whether one live edge into the node runs it, or all must be live."`
	// InputSchema is what each value that comes in must fit.
	InputSchema Schema `json:"input_schema" doc:"What each output that comes in must fit."`
	workspace.Defaults
	// MaxRetries goes with on_fail: retry_upstream.
	MaxRetries *int `json:"max_retries" max:"10000" default:"2" doc:"With on_fail: retry_upstream, how often it goes back."`
	// MaxCost bounds all of the node's visits together, with all that they run.
	MaxCost     *money.USD `json:"max_cost_usd" doc:"The most dollars that all of the node's visits may spend."`
	OnExhausted string     `json:"on_exhausted" enum:"pause,fail" doc:"What follows when the node reaches a limit."`
	// HumanContacts are told when the node needs a person, and are whom an agent may ask. The key may be contacts.
	HumanContacts []Contact `json:"human_contacts" doc:"Who is told when the node needs a person, and whom an agent may ask."`
	ShortContacts []Contact `json:"contacts" doc:"Another name for human_contacts."`
	Governed
}

// Contacts lists the node's contacts.
func (c Common) Contacts() []Contact { return slices.Concat(c.HumanContacts, c.ShortContacts) }

// ErrorShape is the field "error" in the output of a node that ends on its error port.
var ErrorShape = schema.Object(map[string]*schema.Shape{"code": schema.Of("string"), "message": schema.Of("string")})
