// Package workflow reads a workflow definition, with the position of everything in it.
package workflow

import (
	"slices"

	"agentforge/shared/budget"
	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/money"
	"agentforge/shared/nodes"
	"agentforge/shared/workspace"
)

// Workflow is a parsed definition.
type Workflow struct {
	At          finding.Position
	Name        string             `json:"name" required:"add one, such as name: my-workflow" doc:"The name under which it is saved and run."`
	Description string             `json:"description" doc:"What it is for."`
	Defaults    workspace.Defaults `json:"defaults" doc:"Settings for the nodes that have none of their own."`
	Limits      budget.Limits      `json:"limits" doc:"The bounds of one run."`
	Policy      workspace.Rules    `json:"policy" doc:"What the audit forbids, beyond the workspace's policy."`
	// Scope lists the labels that a run must be started with.
	Scope []string `json:"scope" doc:"The labels that a run must be started with, such as repository."`
	nodes.Wrapping
	// Session is that of the agents which have none of their own.
	Session *nodes.Session `json:"session" doc:"The session of each agent that has none of its own."`
	nodes.Starting

	// AgentType is the type of the agent file that it was lowered from, or "".
	AgentType string
	// Nodes are in file order, as are the nodes of Graph.
	Nodes []*Node
	// Edges are the edges of Graph, in the same order.
	Edges []Edge
	// Dangling are the edges that name a node which does not exist.
	Dangling []Edge
	Graph    *graph.Graph
	// Written is the definition as it was read. It is nil for a workflow that only stands for a map's node.
	Written *document.Node
	// Text also has its comments.
	Text []byte
	// Digest identifies what the definition says, whatever its comments, layout and encoding.
	Digest string
}

// Node is one node. Type and Spec are nil if its type was missing or unknown.
type Node struct {
	ID string
	At finding.Position
	nodes.Common
	Type *nodes.Type
	Spec nodes.Spec
	// Flow is the node in the workflow's graph.
	Flow     *graph.Node
	Workflow *Workflow
	// Body is what a map or a subflow runs for each item.
	Body *Program
	// Callees are the workflows among an agent's tools. An agent has no Body.
	Callees []*Callee
	// Retry is the node that on_fail: retry_upstream stands for. That one is Implied.
	Retry   *Node
	Implied bool

	written []*document.Node
	// mayFail is set for the node of a map that goes on after an item's error.
	mayFail bool
}

// Node returns the node with the given id, or nil.
func (w *Workflow) Node(id string) *Node {
	if flow := w.Graph.Node(id); flow != nil {
		return w.Nodes[flow.Index]
	}
	return nil
}

// NodeIDs lists the nodes' ids.
func (w *Workflow) NodeIDs() []string {
	ids := make([]string, len(w.Nodes))
	for i, node := range w.Nodes {
		ids[i] = node.ID
	}
	return ids
}

// AllIDs lists the ids of the nodes, and of those that they run.
func (w *Workflow) AllIDs() (ids []string) {
	w.Each(func(node *Node) { ids = append(ids, node.ID) })
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// OfType lists the nodes of one type.
func (w *Workflow) OfType(t *nodes.Type) []*Node {
	var found []*Node
	for _, node := range w.Nodes {
		if node.Type == t {
			found = append(found, node)
		}
	}
	return found
}

// Each visits the nodes, and those that they run.
func (w *Workflow) Each(visit func(*Node)) {
	for _, node := range w.Nodes {
		node.Each(visit)
	}
}

// Each visits the node, and those that it runs.
func (n *Node) Each(visit func(*Node)) {
	visit(n)
	for _, program := range n.Runs() {
		program.Each(visit)
	}
}

// Runs lists the workflows that the node runs: its body, or its callees.
func (n *Node) Runs() (programs []*Program) {
	if n.Body != nil {
		return []*Program{n.Body}
	}
	for _, callee := range n.Callees {
		programs = append(programs, callee.Program)
	}
	return programs
}

// Nests reports whether the node runs other nodes.
func (n *Node) Nests() bool { return n.Body != nil || len(n.Callees) > 0 }

// Concurrency is how many of the node's items may be under way at once. An agent calls one workflow at a time.
func (n *Node) Concurrency() int {
	if nester, nests := n.Spec.(nodes.Nester); nests {
		return nester.Concurrency()
	}
	return 1
}

// Grants lists the tools that the node's model may call.
func (n *Node) Grants() []nodes.Grant {
	if acting := nodes.ActingOf(n.Spec); acting != nil {
		return acting.Tools
	}
	return nil
}

// HoldsApproval reports whether an approval is among the nodes that make this one's
// output. Those of a workflow that is a tool are not, since a model need not call it.
func (n *Node) HoldsApproval() bool {
	return n.Body != nil && slices.ContainsFunc(n.Body.Nodes, func(inner *Node) bool { return inner.Type == nodes.ApprovalType || inner.HoldsApproval() })
}

// Calls says what the node calls.
func (n *Node) Calls() nodes.Calls {
	if caller, may := n.Spec.(nodes.Caller); may {
		return caller.Calls()
	}
	return nodes.CallsNothing
}

// BoundaryFunction runs the input and output nodes that have guardrails or middleware to apply.
const BoundaryFunction = "boundary"

// boundarySeconds bounds their calls if no timeout is set. They have no error port, so on_fail need not be set either.
const boundarySeconds = 60.0

func (n *Node) isBoundary() bool {
	return (n.Type == nodes.InputType || n.Type == nodes.OutputType) && n.Calls() != nodes.CallsNothing
}

// Function names the Lambda that runs the node.
func (n *Node) Function() string {
	if n.isBoundary() {
		return BoundaryFunction
	}
	return n.Type.Function()
}

// Settings is what applies to the node, with its workflow's and the workspace's defaults filled in.
func (n *Node) Settings(fallback workspace.Defaults) workspace.Defaults {
	if n.isBoundary() {
		fallback = fallback.Or(workspace.Defaults{TimeoutSeconds: new(boundarySeconds), OnFail: workspace.OnFailFail})
	}
	return n.Defaults.Or(n.Workflow.Defaults).Or(fallback)
}

// Cap is the node's own limit in dollars, or nil. A subflow also keeps to that of its workflow.
func (n *Node) Cap() *money.USD {
	if n.Body != nil && n.Body.Limits.MaxCost != nil && (n.MaxCost == nil || *n.Body.Limits.MaxCost < *n.MaxCost) {
		return n.Body.Limits.MaxCost
	}
	return n.MaxCost
}

// FailurePort is the port that on_fail is about.
func (n *Node) FailurePort() string {
	if n.Type == nodes.EvaluatorType {
		return nodes.PortFail
	}
	return nodes.PortError
}

// FallsBack reports whether a node that has failed takes the port, error or fail, rather than failing its workflow.
func (n *Node) FallsBack(port string) bool {
	if n.Flow.Alone {
		return n.mayFail || port != nodes.PortError
	}
	return n.Flow.Wired(port) && (n.OnFail != workspace.OnFailFail || port != n.FailurePort())
}

// Program is a workflow that has validated, with the order in which its nodes are considered.
type Program struct {
	*Workflow
	Plan graph.Block
}

// Load reads a definition that validated when it was stored. It applies no
// rule of validation, so that a stricter rule never strands a run.
func Load(source Source) (*Program, error) {
	report := finding.NewReport()
	parsed := Parse(source, report)
	if err := report.List().Err(); err != nil {
		return nil, err
	}
	return parsed.Arrange(), nil
}

// Arrange plans a workflow that has no errors, and those that it runs.
func (w *Workflow) Arrange() *Program {
	for _, node := range w.Nodes {
		if node.Body != nil {
			node.Body = node.Body.Arrange()
		}
		for _, callee := range node.Callees {
			callee.Program = callee.Arrange()
		}
	}
	return &Program{Workflow: w, Plan: w.Graph.Arrange()}
}
