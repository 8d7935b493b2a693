// Package nodes describes each node type: its settings, ports and output.
// It is pure; what a node does is in its handler under functions/.
package nodes

import (
	"slices"

	"agentforge/shared/expr"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
	"agentforge/shared/workspace"
)

// Ports that several types have.
const (
	PortOut   = "out"
	PortError = "error"
)

// Type is a kind of node. Its name is also the name of its function.
type Type struct {
	Name    string
	Aliases []string
	New     func() Spec
	// CallsOut is set if it calls a model or a tool, and so needs a timeout and a claim.
	CallsOut bool
	// Gate is set if it holds back what comes in until it has been judged.
	Gate bool
	// PassesThrough is set if the nodes after it get what came in, not its output.
	PassesThrough bool
}

// The node types.
var (
	InputType     = &Type{Name: "input", Aliases: []string{"trigger"}, New: newSpec[Input]}
	OutputType    = &Type{Name: "output", New: newSpec[Output]}
	TransformType = &Type{Name: "transform", New: newSpec[Transform]}
	RetryType     = &Type{Name: "retry", New: newSpec[Retry], PassesThrough: true}
	RouterType    = &Type{Name: "router", Aliases: []string{"decision"}, New: newSpec[Router], PassesThrough: true}
	AgentType     = &Type{Name: "agent", New: newSpec[Agent], CallsOut: true}
	ToolType      = &Type{Name: "tool", Aliases: []string{"action"}, New: newSpec[Tool], CallsOut: true}
	ApprovalType  = &Type{
		Name: "approval", Aliases: []string{"hitl", "human_approval"}, New: newSpec[Approval], Gate: true, PassesThrough: true,
	}

	Types = []*Type{InputType, OutputType, TransformType, RetryType, RouterType, AgentType, ToolType, ApprovalType}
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

// Checker is a Spec whose settings depend on one another or on the workspace.
type Checker interface {
	Check(Check)
}

// Check is what a Checker is handed.
type Check struct {
	finding.Report
	At        finding.Position
	Catalogue *workspace.Config
	// Capped is set if the run has a limit in dollars.
	Capped bool
}

// Use is one expression in a node's settings.
type Use struct {
	At   finding.Position
	Refs []expr.Ref
	// Extra is a root that exists only here, such as a tool's result.
	Extra string
}

// Common is the settings that every node has.
type Common struct {
	TypeName    string `json:"type"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Join        string `json:"join" enum:"any,all"`
	// InputSchema is what each value that comes in must fit.
	InputSchema Schema `json:"input_schema"`
	workspace.Defaults
	Permissions []string `json:"permissions" inert:"no audit applies it"`
}

// ErrorShape is the field "error" in the output of a node that ends on its error port.
var ErrorShape = schema.Object(map[string]*schema.Shape{"code": schema.Of("string"), "message": schema.Of("string")})
