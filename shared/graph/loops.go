package graph

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// item is a node, or a loop folded into one unit.
type item struct {
	nodes []*Node
	block Block
}

// folder finds loops smallest first. Its items and active edges are always acyclic.
type folder struct {
	graph  *Graph
	itemOf []*item
	// active is false for an again edge that has not been put back yet, or that closes a loop.
	active  []bool
	pending map[*Node][]*Edge
}

// Arrange finds the loops and returns the order in which nodes are considered.
// The graph must have no UnguardedCycles and no edge from a node to itself.
func (g *Graph) Arrange() Block {
	f := folder{graph: g, pending: map[*Node][]*Edge{}}
	for _, node := range g.Nodes {
		f.itemOf = append(f.itemOf, &item{nodes: []*Node{node}, block: node})
	}
	for _, edge := range g.Edges {
		f.active = append(f.active, !edge.IsAgain())
		if edge.IsAgain() {
			f.pending[edge.From] = append(f.pending[edge.From], edge)
		}
	}
	for len(f.pending) > 0 {
		f.putBackSmallest()
	}
	for _, node := range g.Nodes {
		node.ancestors = node.Ancestors(AnyEdge)
		node.forwardAncestors = node.Ancestors(func(e *Edge) bool { return !e.Back })
	}
	return f.order(g.Nodes)
}

func (f *folder) putBackSmallest() {
	var retry *Node
	var cycle *bitset.BitSet
	for candidate := range f.pending {
		closed := f.cycleOf(candidate)
		if retry == nil || cmp.Or(cmp.Compare(closed.Count(), cycle.Count()), cmp.Compare(candidate.ID, retry.ID)) < 0 {
			retry, cycle = candidate, closed
		}
	}
	own := f.pending[retry]
	delete(f.pending, retry)
	if cycle.Any() {
		f.fold(cycle, own)
	}
	for _, edge := range own {
		f.active[edge.Index] = !edge.Back
	}
}

// cycleOf returns the nodes on the cycles that a retry node's edges would close.
func (f *folder) cycleOf(retry *Node) *bitset.BitSet {
	var targets []*Node
	for _, edge := range f.pending[retry] {
		targets = append(targets, edge.To)
	}
	return f.itemsReached(targets, true).Intersection(f.itemsReached([]*Node{retry}, false))
}

// itemsReached follows active edges; reaching one node of a loop reaches them all.
func (f *folder) itemsReached(pending []*Node, forward bool) *bitset.BitSet {
	seen := bitset.New(uint(len(f.graph.Nodes)))
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; next.Within(seen) {
			continue
		}
		for _, node := range f.itemOf[next.Index].nodes {
			seen.Set(uint(node.Index))
			edges := node.In
			if forward {
				edges = node.Out
			}
			for _, edge := range edges {
				if f.active[edge.Index] {
					pending = append(pending, edge.otherEnd(node))
				}
			}
		}
	}
	return seen
}

func (e *Edge) otherEnd(node *Node) *Node {
	if e.From == node {
		return e.To
	}
	return e.From
}

// fold makes one item of a cycle, with every again edge that lies inside it.
func (f *folder) fold(cycle *bitset.BitSet, own []*Edge) {
	inside := func(e *Edge) bool { return e.From.Within(cycle) && e.To.Within(cycle) }
	absorbed := slices.DeleteFunc(slices.Clone(own), func(e *Edge) bool { return !inside(e) })
	var members []*Node
	for index := range cycle.EachSet() {
		node := f.graph.Nodes[index]
		members, node.loops = append(members, node), append(node.loops, cycle)
		for _, edge := range f.pending[node] {
			if inside(edge) {
				absorbed = append(absorbed, edge)
			}
		}
		if f.pending[node] = slices.DeleteFunc(f.pending[node], inside); len(f.pending[node]) == 0 {
			delete(f.pending, node)
		}
	}
	loop := &Loop{}
	for _, edge := range absorbed {
		// An edge that closes no cycle orders its ends instead, or they would race.
		if edge.Back = edge.From.Within(f.itemsReached([]*Node{edge.To}, true)); edge.Back {
			loop.Back = append(loop.Back, edge)
		}
		f.active[edge.Index] = !edge.Back
	}
	loop.Body = f.order(members)
	folded := &item{nodes: members, block: loop}
	for _, node := range members {
		f.itemOf[node.Index] = folded
	}
}

// order arranges the items that hold the given nodes.
func (f *folder) order(nodes []*Node) Block {
	var items []*item
	position := map[*item]uint{}
	for _, node := range nodes {
		if it := f.itemOf[node.Index]; it.nodes[0] == node {
			position[it], items = uint(len(items)), append(items, it)
		}
	}
	order := newPartialOrder(items)
	for _, node := range nodes {
		for _, edge := range node.In {
			from, inside := position[f.itemOf[edge.From.Index]]
			if to := position[f.itemOf[node.Index]]; inside && from != to && f.active[edge.Index] {
				order.require(from, to)
			}
		}
	}
	return order.decompose()
}
