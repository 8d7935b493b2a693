package flowtest

import (
	"fmt"
	"slices"

	"agentforge/shared/runs"
	"agentforge/shared/workflow"
)

// Coverage is what no case of a workflow reached. A subflow counts as one node, and has tests of its own.
type Coverage struct {
	Nodes          int      `json:"nodes"`
	Edges          int      `json:"edges"`
	UncoveredNodes []string `json:"uncovered_nodes"`
	UncoveredEdges []string `json:"uncovered_edges"`
}

func coverageOf(program *workflow.Program, steps []runs.StepView) *Coverage {
	steps = slices.DeleteFunc(steps, func(step runs.StepView) bool { return step.Scope != "" || step.Status == runs.StepCancelled })
	coverage := &Coverage{len(program.Nodes), len(program.Graph.Edges), []string{}, []string{}}
	for _, node := range program.Nodes {
		if !slices.ContainsFunc(steps, func(step runs.StepView) bool { return step.Node == node.ID }) {
			coverage.UncoveredNodes = append(coverage.UncoveredNodes, node.ID)
		}
	}
	for _, edge := range program.Graph.Edges {
		if !slices.ContainsFunc(steps, func(step runs.StepView) bool { return step.Node == edge.From.ID && step.Port == edge.Port }) {
			coverage.UncoveredEdges = append(coverage.UncoveredEdges, fmt.Sprintf("%s.%s -> %s", edge.From.ID, edge.Port, edge.To.ID))
		}
	}
	return coverage
}
