// Package graph is a workflow's control flow, with nothing of what its nodes
// do: which edges are live, what the loops are, and what may run side by side.
package graph

import (
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Again is the port of a retry node that may close a cycle.
const Again = "again"

// Node is a node as control flow sees it.
type Node struct {
	ID      string
	Retry   bool
	JoinAll bool
	// Instant nodes call nothing and wait for nobody, so running one late costs no time.
	Instant bool
	// Alone is set for a node that is a whole graph, which ends on any of its ports.
	Alone bool

	// Index is the node's place in file order.
	Index   int
	In, Out []*Edge

	ancestors, forwardAncestors *bitset.BitSet
	// loops holds the members of each loop around the node, innermost first.
	loops []*bitset.BitSet
}

// Edge leads from a port of one node to another node.
type Edge struct {
	From, To *Node
	Port     string
	Index    int
	// Back is set on the again edges that close a loop.
	Back bool
}

// IsAgain reports whether the edge leaves a retry node's again port.
func (e *Edge) IsAgain() bool { return e.From.Retry && e.Port == Again }

// Graph is nodes and edges. After Arrange it does not change.
type Graph struct {
	Nodes []*Node
	Edges []*Edge
	byID  map[string]*Node
}

// Add adds a node.
func (g *Graph) Add(node Node) {
	if g.byID == nil {
		g.byID = map[string]*Node{}
	}
	node.Index = len(g.Nodes)
	g.Nodes, g.byID[node.ID] = append(g.Nodes, &node), &node
}

// Connect adds an edge between two nodes that were added.
func (g *Graph) Connect(from, port, to string) {
	edge := &Edge{From: g.byID[from], Port: port, To: g.byID[to], Index: len(g.Edges)}
	g.Edges = append(g.Edges, edge)
	edge.From.Out, edge.To.In = append(edge.From.Out, edge), append(edge.To.In, edge)
}

// Node returns the node with the given id, or nil.
func (g *Graph) Node(id string) *Node { return g.byID[id] }

// Wired reports whether the node may end on the port.
func (n *Node) Wired(port string) bool {
	return n.Alone || slices.ContainsFunc(n.Out, func(e *Edge) bool { return e.Port == port })
}

// Downstream returns start and every node that it reaches over the edges that follow accepts.
func Downstream(start *Node, follow func(*Edge) bool) *bitset.BitSet {
	return reach([]*Node{start}, func(n *Node) []*Edge { return n.Out }, func(e *Edge) *Node { return e.To }, follow)
}

// Upstream returns the starts and every node that reaches one over the edges that follow accepts.
func Upstream(starts []*Node, follow func(*Edge) bool) *bitset.BitSet {
	return reach(starts, func(n *Node) []*Edge { return n.In }, func(e *Edge) *Node { return e.From }, follow)
}

// AnyEdge follows every edge.
func AnyEdge(*Edge) bool { return true }

// NotAgain follows every edge but the again edges.
func NotAgain(e *Edge) bool { return !e.IsAgain() }

func reach(starts []*Node, edges func(*Node) []*Edge, far func(*Edge) *Node, follow func(*Edge) bool) *bitset.BitSet {
	seen := &bitset.BitSet{}
	for pending := slices.Clone(starts); len(pending) > 0; {
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if node.Within(seen) {
			continue
		}
		seen.Set(uint(node.Index))
		for _, edge := range edges(node) {
			if follow(edge) {
				pending = append(pending, far(edge))
			}
		}
	}
	return seen
}

// Within reports whether the node is in a set of node indexes.
func (n *Node) Within(set *bitset.BitSet) bool { return set.Test(uint(n.Index)) }

// Ancestors returns the nodes with a path to n over the edges that follow accepts; in a cycle, n too.
func (n *Node) Ancestors(follow func(*Edge) bool) *bitset.BitSet {
	var sources []*Node
	for _, edge := range n.In {
		if follow(edge) {
			sources = append(sources, edge.From)
		}
	}
	return Upstream(sources, follow)
}

// Follows reports whether a path leads from other to n. The graph must have been arranged.
func (n *Node) Follows(other *Node) bool { return other.Within(n.ancestors) }

// UnguardedCycles returns cycles that pass no again edge, at most one through any node.
func (g *Graph) UnguardedCycles() [][]*Edge {
	var cycles [][]*Edge
	var path []*Edge
	var visited, reported bitset.BitSet
	onPath := map[*Node]int{}
	var visit func(*Node)
	visit = func(node *Node) {
		visited.Set(uint(node.Index))
		onPath[node] = len(path)
		for _, edge := range node.Out {
			start, closes := onPath[edge.To]
			switch {
			case edge.IsAgain():
			case closes:
				cycle := append(slices.Clone(path[start:]), edge)
				if !slices.ContainsFunc(cycle, func(e *Edge) bool { return e.From.Within(&reported) }) {
					cycles = append(cycles, cycle)
					for _, e := range cycle {
						reported.Set(uint(e.From.Index))
					}
				}
			case !edge.To.Within(&visited):
				path = append(path, edge)
				visit(edge.To)
				path = path[:len(path)-1]
			}
		}
		delete(onPath, node)
	}
	for _, node := range g.Nodes {
		if !node.Within(&visited) {
			visit(node)
		}
	}
	return cycles
}
