package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// checkEnds wants one input, with no edge into it, and at least one output.
func checkEnds(c checker) {
	inputs := c.OfType(nodes.InputType)
	if len(inputs) == 0 {
		c.report.Error(c.At, "no_input", "the workflow has no input node", "add one with type: input")
	}
	for i, input := range inputs {
		report := c.report.For(input.ID)
		if i > 0 {
			report.Error(input.At, "several_inputs", fmt.Sprintf("%s is a second input node, after %s", input.ID, inputs[0].ID), "keep one")
		}
		for _, edge := range input.Flow.In {
			report.Error(c.Edges[edge.Index].ToAt, "edge_into_input", "an edge leads into the input node "+input.ID, "lead it to a node after the input")
		}
	}
	if len(c.OfType(nodes.OutputType)) == 0 {
		c.report.Error(c.At, "no_output", "the workflow has no output node", "add one with type: output")
	}
}

// checkReachable wants every node on a path from the input to an output. A
// dangling edge or an unknown type gets the benefit of the doubt, so that one
// typo is one finding.
func checkReachable(c checker) {
	reached, ends := c.afterDanglingEdges(), []*graph.Node{}
	for _, edge := range c.Dangling {
		if from := c.Graph.Node(edge.From); from != nil {
			ends = append(ends, from)
		}
	}
	for _, node := range c.Nodes {
		if node.Type == nodes.InputType || (node.Type == nil && len(node.Flow.In) == 0) {
			reached.InPlaceUnion(graph.Downstream(node.Flow, graph.AnyEdge))
		}
		if node.Type == nodes.OutputType || (node.Type == nil && len(node.Flow.Out) == 0) {
			ends = append(ends, node.Flow)
		}
	}
	leadsOut := graph.Upstream(ends, graph.AnyEdge)
	for _, node := range c.Nodes {
		switch report := c.report.For(node.ID); {
		case node.Implied:
		case reached.Any() && !node.Flow.Within(reached):
			report.Error(node.At, "unreachable", node.ID+" is unreachable: no path leads to it from the input", "add an edge into it, or remove it")
		case leadsOut.Any() && !node.Flow.Within(leadsOut):
			report.Error(node.At, "dead_end", node.ID+" is a dead end: no path leads from it to an output", "add an edge out of it, or remove it")
		}
	}
}

// afterDanglingEdges returns the nodes whose ancestors cannot be known.
func (c checker) afterDanglingEdges() *bitset.BitSet {
	after := &bitset.BitSet{}
	for _, edge := range c.Dangling {
		if to := c.Graph.Node(edge.To); to != nil && !to.Within(after) {
			after.InPlaceUnion(graph.Downstream(to, graph.AnyEdge))
		}
	}
	return after
}

func checkCycles(c checker) {
	for _, cycle := range c.Graph.UnguardedCycles() {
		path := []string{cycle[0].From.ID}
		for _, edge := range cycle {
			path = append(path, edge.To.ID)
		}
		closing := cycle[len(cycle)-1]
		c.report.For(closing.From.ID).Error(c.Edges[closing.Index].FromAt, "unbounded_cycle",
			fmt.Sprintf("the cycle %s could run for ever", strings.Join(path, " -> ")),
			"send the edge back through the again port of a retry node")
	}
	for _, edge := range c.Graph.Edges {
		if edge.IsAgain() && edge.From == edge.To {
			c.report.For(edge.From.ID).Error(c.Edges[edge.Index].FromAt, "invalid_edge",
				edge.From.ID+" leads straight back to itself", "lead again to the first node that should be repeated")
		}
	}
}

// checkJoins refuses a join that waits for two ports of one node, of which only one is ever taken.
func checkJoins(c checker) {
	for _, node := range c.Nodes {
		if !node.Flow.JoinAll {
			continue
		}
		portOf := map[*graph.Node]string{}
		for _, edge := range node.Flow.In {
			if other, twice := portOf[edge.From]; twice && !edge.From.Retry {
				c.report.For(node.ID).Error(node.At, "impossible_join",
					fmt.Sprintf("%s has join: all, but %s takes either %s or %s", node.ID, edge.From.ID, other, edge.Port), "remove join: all, or one edge")
			}
			portOf[edge.From] = edge.Port
		}
	}
}

func checkUnwiredPorts(c checker) {
	for _, node := range c.typed() {
		if len(node.Flow.Out) == 0 {
			continue // reported as a dead end
		}
		for _, port := range node.Spec.Ports() {
			dangles := slices.ContainsFunc(c.Dangling, func(e workflow.Edge) bool { return e.From == node.ID && e.Port == port })
			meant := port == nodes.PortError || node.Implied || (port == node.FailurePort() && slices.Contains([]string{workspace.OnFailFail, workspace.OnFailEscalate}, node.Settings(c.catalogue.Defaults).OnFail))
			if !meant && port != "" && !node.Flow.Wired(port) && !dangles {
				c.report.For(node.ID).Warn(node.At, "unwired_port",
					fmt.Sprintf("no edge leaves %s.%s, so a run that takes it fails", node.ID, port),
					fmt.Sprintf("add %s.%s -> ..., unless that is what you want", node.ID, port))
			}
		}
	}
}
