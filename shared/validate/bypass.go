package validate

import (
	"fmt"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/graph"
	"agentforge/shared/workflow"
)

// checkBypasses warns where a node behind a gate runs whatever the gate
// decides, because a branch that runs beside the gate also leads to it. A
// router that chooses a way round the gate is the author's decision.
// Each edge is reported once, however many gates it goes round.
func checkBypasses(c checker) {
	reported := &bitset.BitSet{}
	for _, gate := range c.typed() {
		if !gate.Type.Gate {
			continue
		}
		passed := gate.Spec.Ports()[0]
		guarded := graph.Downstream(gate.Flow, func(e *graph.Edge) bool {
			return !e.IsAgain() && (e.From != gate.Flow || e.Port == passed)
		})
		before := graph.Upstream([]*graph.Node{gate.Flow}, graph.NotAgain)
		visited := &bitset.BitSet{}
		for _, toward := range c.Graph.Edges {
			if !toward.To.Within(before) {
				continue
			}
			for _, beside := range toward.From.Out {
				if beside.Port == toward.Port {
					c.reportBypasses(gate, beside, before, guarded, visited, reported)
				}
			}
		}
	}
}

func (c checker) reportBypasses(gate *workflow.Node, edge *graph.Edge, before, guarded, visited, reported *bitset.BitSet) {
	if edge.To.Within(before) || visited.Test(uint(edge.Index)) {
		return
	}
	visited.Set(uint(edge.Index))
	if !edge.To.Within(guarded) {
		for _, next := range edge.To.Out {
			if !next.IsAgain() {
				c.reportBypasses(gate, next, before, guarded, visited, reported)
			}
		}
	} else if !edge.To.JoinAll && !reported.Test(uint(edge.Index)) {
		reported.Set(uint(edge.Index))
		c.report.For(gate.ID).Warn(c.Edges[edge.Index].ToAt, "bypassed_gate",
			fmt.Sprintf("the edge %s -> %s can bypass the %s %s: %s runs whatever is decided there",
				edge.From.ID, edge.To.ID, gate.Type.Name, gate.ID, edge.To.ID),
			fmt.Sprintf("give %s join: all, or remove the edge", edge.To.ID))
	}
}
