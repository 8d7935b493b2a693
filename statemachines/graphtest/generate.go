// Package graphtest makes random workflows, and says what running one must do.
// Its model of control flow shares no code with the graph package or the compiler.
package graphtest

import (
	"encoding/json"
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

// Node is a node whose choices are fixed in advance.
type Node struct {
	ID, Type string
	JoinAll  bool
	// Choices are the ports that a router or an approval takes, visit by visit and round again.
	Choices    []string
	MaxRetries int
}

// Edge is an edge.
type Edge struct {
	From string `json:"from"`
	Port string `json:"port"`
	To   string `json:"to"`
}

// Graph is a workflow that validates. Its first node is the input.
type Graph struct {
	Nodes []Node
	Edges []Edge
}

// Port is the port that the node takes on a visit.
func (n Node) Port(visit int) string {
	switch {
	case n.Type == "output":
		return ""
	case n.Type == "retry" && visit > n.MaxRetries:
		return "exhausted"
	case n.Type == "retry":
		return "again"
	case len(n.Choices) > 0:
		return n.Choices[(visit-1)%len(n.Choices)]
	}
	return "out"
}

var portsOf = map[string][]string{
	"input": {"out"}, "transform": {"out"}, "router": {"a", "b", "error"}, "approval": {"approved", "rejected"}, "retry": {"again", "exhausted"},
}

// Generate draws graphs with routers, fan-out, joins, approvals, and loops that nest and overlap.
var Generate = rapid.Custom(func(t *rapid.T) Graph {
	size := rapid.IntRange(4, 16).Draw(t, "size")
	types := []string{"transform", "router", "retry", "transform", "router", "retry", "transform", "approval", "output"}
	// Names in another order than the graph's, since ties between loops go by name.
	names := rapid.Permutation([]rune("abcdefghijklmnop")).Draw(t, "names")
	var g Graph
	for i := range size {
		node := Node{ID: fmt.Sprintf("%c%d", names[i], i), Type: types[pick(t, len(types))]}
		switch {
		case i == 0:
			node.Type = "input"
		case i == size-1:
			node.Type = "output"
		case node.Type == "retry":
			node.MaxRetries = pick(t, 3)
		case node.Type == "router" || node.Type == "approval":
			node.Choices = rapid.SliceOfN(rapid.SampledFrom(portsOf[node.Type]), 1, 4).Draw(t, "choices")
		}
		g.Nodes = append(g.Nodes, node)
	}
	g.wire(t)
	for i := range g.Nodes {
		sources := g.sources(g.Nodes[i].ID)
		distinct := len(slices.Compact(slices.Sorted(slices.Values(sources)))) == len(sources)
		g.Nodes[i].JoinAll = len(sources) > 1 && distinct && pick(t, 5) == 4
	}
	return g
})

// pick draws evenly from 0 to n-1, where rapid's own integers favour the small.
func pick(t *rapid.T, n int) int {
	value := 0
	for range 8 {
		if value *= 2; rapid.Bool().Draw(t, "bit") {
			value++
		}
	}
	return value % n
}

func (g *Graph) wire(t *rapid.T) {
	last := len(g.Nodes) - 1
	connect := func(from int, port string, to int) {
		if edge := (Edge{g.Nodes[from].ID, port, g.Nodes[to].ID}); from != to && !slices.Contains(g.Edges, edge) {
			g.Edges = append(g.Edges, edge)
		}
	}
	// Each node is reached from one before it, so all are reachable; every port but again leads on, so all reach an output.
	for to := 1; to <= last; to++ {
		from := max(0, to-1-pick(t, 3))
		for g.Nodes[from].Type == "output" {
			from--
		}
		ports := portsOf[g.Nodes[from].Type]
		connect(from, ports[pick(t, len(ports))], to)
	}
	for from, node := range g.Nodes {
		for _, port := range portsOf[node.Type] {
			wired := func() bool {
				return slices.ContainsFunc(g.Edges, func(e Edge) bool { return e.From == node.ID && e.Port == port })
			}
			for !wired() || pick(t, 6) == 5 {
				if port == "again" && from > 1 && pick(t, 6) < 5 {
					connect(from, port, 1+pick(t, from-1))
				} else {
					connect(from, port, from+1+pick(t, last-from))
				}
			}
		}
	}
}

func (g Graph) sources(id string) (sources []string) {
	for _, edge := range g.Edges {
		if edge.To == id {
			sources = append(sources, edge.From)
		}
	}
	return sources
}

// Node returns the node with the given id.
func (g Graph) Node(id string) Node {
	return g.Nodes[slices.IndexFunc(g.Nodes, func(n Node) bool { return n.ID == id })]
}

// Watched lists the transforms with an edge into a node. A transform's output says which visits of them it saw.
func (g Graph) Watched(id string) []string {
	return slices.DeleteFunc(g.sources(id), func(source string) bool { return g.Node(source).Type != "transform" })
}

// Definition writes the graph as a workflow.
func (g Graph) Definition(name string) []byte {
	type object = map[string]any
	nodes := object{}
	for _, node := range g.Nodes {
		settings := object{"type": node.Type}
		switch node.Type {
		case "retry":
			settings["max_retries"] = node.MaxRetries
		case "output":
			settings["mapping"] = object{node.ID: "{{node.visit}}"}
		case "transform":
			saw := object{}
			for _, source := range g.Watched(node.ID) {
				saw[source] = fmt.Sprintf("{{upstream.%s.output.?visit.orValue(0)}}", source)
			}
			settings["mapping"] = object{"visit": "{{node.visit}}", "saw": saw}
		case "router":
			// With neither condition true, the router ends on its error port.
			choices, _ := json.Marshal(node.Choices)
			choice := fmt.Sprintf("%s[(node.visit - 1) %% %d]", choices, len(node.Choices))
			settings["conditions"] = []object{{"name": "a", "expression": choice + " == 'a'"}, {"name": "b", "expression": choice + " == 'b'"}}
		}
		if nodes[node.ID] = settings; node.JoinAll {
			settings["join"] = "all"
		}
	}
	definition, _ := json.Marshal(object{"name": name, "limits": object{"max_node_executions": 2000}, "nodes": nodes, "edges": g.Edges})
	return definition
}
