package mend

import (
	"slices"

	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// addedRetries is how often a cycle that had no bound may go round again.
const addedRetries = 2

// boundCycles puts a retry node on each edge that closes a cycle without one.
func (m *mender) boundCycles() {
	w := workflow.Parse(m.source, finding.NewReport())
	if w == nil {
		return
	}
	for _, edge := range closingEdges(w) {
		retry := m.add("retry_"+edge.To.ID, "", literal(`{"type": "retry", "max_retries": %s}`, addedRetries))
		end := m.ending("gave_up")
		m.interpose(w, edge, retry)
		m.connect(retry+"."+nodes.PortExhausted, end)
		m.changed("retry_added", retry, "put %s between %s and %s, so that the cycle repeats at most %d times and then ends at %s",
			retry, edge.From.ID, edge.To.ID, addedRetries, end)
	}
	m.commit()
}

// closingEdges returns the edges that lead back to where a walk from the input has come from. Without them no cycle is unguarded.
func closingEdges(w *workflow.Workflow) (closing []*graph.Edge) {
	onPath, seen := map[*graph.Node]bool{}, map[*graph.Node]bool{}
	var starts []*graph.Node
	for _, input := range w.OfType(nodes.InputType) {
		starts = append(starts, input.Flow)
	}
	var visit func(*graph.Node)
	visit = func(node *graph.Node) {
		onPath[node], seen[node] = true, true
		for _, edge := range node.Out {
			switch {
			case edge.IsAgain():
				starts = append(starts, edge.To)
			case onPath[edge.To]:
				closing = append(closing, edge)
			case !seen[edge.To]:
				visit(edge.To)
			}
		}
		onPath[node] = false
	}
	for i := 0; i < len(starts); i++ {
		if !seen[starts[i]] {
			visit(starts[i])
		}
	}
	// Validation has a better word for an edge into the input, and a retry node that on_fail implies has no name to lead to.
	return slices.DeleteFunc(closing, func(edge *graph.Edge) bool {
		to := w.Nodes[edge.To.Index]
		return to.Type == nodes.InputType || to.Implied
	})
}
