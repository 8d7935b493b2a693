// Package workflow reads a workflow definition, with the position of everything in it.
package workflow

import (
	"cmp"

	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/money"
	"agentforge/shared/nodes"
	"agentforge/shared/workspace"
)

// Workflow is a parsed definition.
type Workflow struct {
	At          finding.Position
	Name        string             `json:"name" required:"add one, such as name: my-workflow"`
	Description string             `json:"description"`
	Defaults    workspace.Defaults `json:"defaults"`
	Limits      Limits             `json:"limits"`
	// Scope lists the labels that a run must be started with.
	Scope []string `json:"scope"`

	// Nodes are in file order, as are the nodes of Graph.
	Nodes []*Node
	// Edges are the edges of Graph, in the same order.
	Edges []Edge
	// Dangling are the edges that name a node which does not exist.
	Dangling []Edge
	Graph    *graph.Graph
	// Digest identifies what the definition says, whatever its comments, layout and encoding.
	Digest string
}

// Limits bound one run.
type Limits struct {
	At                finding.Position
	MaxCost           *money.USD `json:"max_cost_usd"`
	MaxNodeExecutions int        `json:"max_node_executions" min:"1"`
	OnExhausted       string     `json:"on_exhausted" enum:"pause,fail"`

	MaxDuration   string `json:"max_duration" inert:"bound the run with timeouts and max_node_executions"`
	MaxAgentCalls int    `json:"max_agent_calls" inert:"bound the run with max_cost_usd"`
	MaxTokens     int    `json:"max_tokens" inert:"bound the run with max_cost_usd"`
}

// Steps is the most node visits that a run may make.
func (l Limits) Steps() int {
	const byDefault = 100
	return cmp.Or(l.MaxNodeExecutions, byDefault)
}

// Node is one node. Type and Spec are nil if its type was missing or unknown.
type Node struct {
	ID string
	At finding.Position
	nodes.Common
	Type *nodes.Type
	Spec nodes.Spec
	// Flow is the node in the workflow's graph.
	Flow *graph.Node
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

// FallsBack reports whether a failure of the node takes its error port, rather than failing the run.
func (n *Node) FallsBack() bool {
	return n.Flow.Wired(nodes.PortError) && n.OnFail != workspace.OnFailFail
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
	return &Program{Workflow: parsed, Plan: parsed.Graph.Arrange()}, nil
}
