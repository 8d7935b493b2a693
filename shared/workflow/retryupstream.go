package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workspace"
)

// addRetryNodes writes out what on_fail: retry_upstream is short for. The port on which a node fails
// leads to a new retry node, and the edges that left that port now leave the retry node's exhausted.
func (w *Workflow) addRetryNodes(edges []Edge, report finding.Report) []Edge {
	before := upstream{w, slices.Clone(edges)}
	for _, node := range slices.Clone(w.Nodes) {
		if node.OnFail != workspace.OnFailRetryUpstream || node.Spec == nil || !slices.Contains(node.Spec.Ports(), nodes.PortError) {
			continue
		}
		targets := before.toRepeat(node, report.For(node.ID))
		if targets == nil {
			continue
		}
		id := node.ID + "_retry"
		for w.Node(id) != nil {
			id += "_"
		}
		const byDefault = 2
		node.Retry = &Node{ID: id, At: node.At, Type: nodes.RetryType, Spec: &nodes.Retry{MaxRetries: *cmp.Or(node.MaxRetries, new(byDefault))}, Implied: true}
		w.add(node.Retry)
		for i, edge := range edges {
			if edge.From == node.ID && edge.Port == node.FailurePort() {
				edges[i].From, edges[i].Port = id, nodes.PortExhausted
			}
		}
		edges = append(edges, Edge{node.ID, node.FailurePort(), id, node.At, node.At})
		for _, target := range targets {
			edges = append(edges, Edge{id, graph.Again, target.ID, node.At, node.At})
		}
	}
	return edges
}

// upstream looks back along edges that are not in the graph yet.
type upstream struct {
	*Workflow
	edges []Edge
}

// into lists the edges into a node, but for again edges, each with its port filled in.
func (u upstream) into(node *Node) []Edge {
	var edges []Edge
	for _, edge := range u.edges {
		if from := u.Node(edge.From); edge.To == node.ID && from != nil && from.Spec != nil {
			if edge.Port = from.resolvePort(edge, finding.NewReport()); from.Type != nodes.RetryType || edge.Port != graph.Again {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}

// walk visits the edges before a node, and goes on behind those that visit accepts.
func (u upstream) walk(node *Node, visit func(edge Edge, from *Node) bool) {
	seen := map[*Node]bool{node: true}
	for pending := []*Node{node}; len(pending) > 0; pending = pending[1:] {
		for _, edge := range u.into(pending[0]) {
			if from := u.Node(edge.From); visit(edge, from) && !seen[from] {
				seen[from], pending = true, append(pending, from)
			}
		}
	}
}

// choices returns the edges before a node that a run may or may not take.
func (u upstream) choices(node *Node) map[[2]string]bool {
	choices := map[[2]string]bool{}
	u.walk(node, func(edge Edge, from *Node) bool {
		if edge.Port != nodes.PortOut || slices.ContainsFunc(u.edges, func(e Edge) bool { return e.From == from.ID && e.Port == nodes.PortError }) {
			choices[[2]string{edge.From, edge.Port}] = true
		}
		return true
	})
	return choices
}

// toRepeat returns the nodes that made what comes into a node, or nil. Going
// back to one whose branch was not taken would run it, so their router is repeated instead.
func (u upstream) toRepeat(node *Node, report finding.Report) []*Node {
	var makers []*Node
	fromInput := false
	u.walk(node, func(edge Edge, from *Node) bool {
		passes := from.Type.PassesThrough && edge.Port != nodes.PortError
		if fromInput = fromInput || from.Type == nodes.InputType; !passes && from.Type != nodes.InputType && !slices.Contains(makers, from) {
			makers = append(makers, from)
		}
		return passes
	})
	if len(makers) == 0 {
		report.Error(node.At, "invalid_value", node.ID+" has on_fail: retry_upstream, but only the input comes before it", "use retry_policy to repeat its own calls")
		return nil
	}
	first := u.choices(makers[0])
	// The input always runs, so beside it only what always runs does too.
	if !slices.ContainsFunc(makers, func(maker *Node) bool { return !maps.Equal(u.choices(maker), first) }) && (!fromInput || len(first) == 0) {
		return makers
	}
	sources := map[*Node]bool{}
	for _, maker := range makers {
		for _, edge := range u.into(maker) {
			sources[u.Node(edge.From)] = true
		}
	}
	if routers := slices.Collect(maps.Keys(sources)); len(routers) == 1 && routers[0].Type == nodes.RouterType {
		return routers
	}
	report.Error(node.At, "invalid_value", node.ID+" has on_fail: retry_upstream, but what comes into it is made on different branches",
		fmt.Sprintf("lead %s.%s to a retry node, and that to the node to go back to", node.ID, node.FailurePort()))
	return nil
}
