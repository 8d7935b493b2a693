package ways

import (
	"fmt"
	"slices"

	"agentforge/shared/expr"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// part is a part of a node's output, or with no node of the run's context. Its path starts with that of each part that holds it.
type part struct {
	node *workflow.Node
	path string
}

func pathOf(steps ...any) (path string) {
	for _, step := range steps {
		path += fmt.Sprintf("[%#v]", step)
	}
	return path
}

type root int

const (
	ofNothing root = iota
	ofInput
	ofNode
	ofContext
	ofItem
)

// read is a value that a node's settings name.
type read struct {
	root       root
	node, path string
	// text is how it is written.
	text string
	// late is set if it is only read once the node's call has been made, and forItem if a map reads it for its node.
	late, forItem bool
}

func readOf(ref expr.Ref) read {
	found, from := read{text: ref.String()}, 1
	switch name := ref.Name(0); {
	case name == "input":
		found.root = ofInput
	case name == "workflow" && ref.Name(1) != "name":
		found.root, from = ofInput, 2
	case name == "upstream":
		found.root, found.node, from = ofNode, ref.Name(1), 3
	case name == "context":
		found.root = ofContext
	case name == nodes.ItemRoot:
		found.root = ofItem
	}
	found.path = pathOf(ref[min(from, len(ref)):]...)
	return found
}

// readsOf lists what a node names. What comes in is not among it.
func readsOf(node *workflow.Node) (reads []read) {
	for _, use := range node.Spec.Uses() {
		for _, ref := range use.Refs {
			found := readOf(ref)
			found.late = slices.Contains(use.Extra, nodes.ResultRoot) || slices.Contains(use.Extra, nodes.ArgsRoot)
			found.forItem = node.Type == nodes.MapType && slices.Contains(use.Extra, nodes.ItemRoot)
			reads = append(reads, found)
		}
	}
	if acting := nodes.ActingOf(node.Spec); acting != nil {
		for _, field := range acting.Context.Fields {
			reads = append(reads, readOf(expr.Ref{"context", field}))
		}
	}
	if function := nodes.FunctionOf(node.Spec); function != nil && function.ReadsContext() {
		reads = append(reads, readOf(expr.Ref{"context"}))
	}
	if middleware := nodes.MiddlewareOf(node.Spec); middleware.UsesContext(nodes.WayIn) || middleware.UsesContext(nodes.WayOut) {
		reads = append(reads, readOf(expr.Ref{"context"}))
	}
	if guardrailsMixIn(node) {
		reads = append(reads, readOf(expr.Ref{"context"}))
	}
	return reads
}

// guardrailsMixIn reports whether a node's guardrails can put into a value what was not in it: the context, or what a Lambda fetches.
func guardrailsMixIn(node *workflow.Node) bool {
	return slices.ContainsFunc(nodes.GuardrailsOf(node.Spec), func(rail nodes.Guardrail) bool {
		return rail.Function != nil && rail.Mode == nodes.ModeRedact && rail.Function.ReadsContext()
	})
}

// source returns the node whose output is read, or nil.
func (e *explorer) source(of read) *workflow.Node {
	if of.root == ofInput {
		return e.payload
	}
	return e.Node(of.node)
}

// readsIncoming reports whether a node works on what came in.
func readsIncoming(node *workflow.Node) bool {
	// A node that declares permissions does more than its settings show.
	if len(node.Permissions) > 0 && node.Type != nodes.ToolType {
		return true
	}
	if intake := nodes.IntakeOf(node.Spec); intake != nil {
		return intake.Mapping == nil
	}
	switch spec := node.Spec.(type) {
	case *nodes.Agent:
		return spec.Prompt.Template == nil
	case *nodes.AgentLoop:
		return spec.Goal.Template == nil
	case *nodes.Tool:
		return spec.TakesPayload || spec.Agentic != nil && spec.Agentic.Prompt.Template == nil
	case *nodes.Router:
		return spec.Calls() == nodes.CallsModel && spec.Prompt.Template == nil
	case *nodes.Transform:
		return spec.Mapping == nil
	case *nodes.Output:
		return spec.Mapping == nil
	case *nodes.Subflow:
		return spec.Given() == nil
	case *nodes.Map:
		return false
	}
	return true
}

// takesFeedback reports whether a node, or one that it runs, is told why its loop came round.
func takesFeedback(node *workflow.Node) bool {
	return node.Body != nil || (node.Calls() == nodes.CallsModel && !node.Type.PassesThrough)
}
