package compiler

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/graph"
)

// scope is the operations of a machine, or of one branch of a Parallel state.
type scope struct {
	ops []*op
	// into and touched are the edges that end in the scope, and those that start or end in it.
	into, touched bitset.BitSet

	// Set by the analysis.
	entry place
	exit  *facts
}

// op is one operation. One of its first four fields is set.
type op struct {
	node     *graph.Node // consider this node
	branches []*scope    // run these side by side
	loop     *graph.Loop // go back to start if this loop repeats
	probe    func(facts) // tell the first pass what may be live here
	start    int

	// Set by the analysis: what is known on entering the op's state and its guard, and where they lead.
	atState, atGuard *facts
	next             []successor
	ifYes, ifNo      place
}

// overlaps holds the pairs of branches that can be active together, each named by its first node.
type overlaps map[[2]*graph.Node]bool

type layout struct {
	// known is what the first pass found; record is where the first pass writes it.
	known, record overlaps
}

func layOut(plan graph.Block, known, record overlaps) *scope {
	return layout{known, record}.scope(plan)
}

func (l layout) scope(block graph.Block) *scope {
	s := &scope{into: *edgesInto(block)}
	block.Each(func(node *graph.Node) {
		for _, edge := range slices.Concat(node.In, node.Out) {
			s.touched.Set(uint(edge.Index))
		}
	})
	l.add(s, block)
	return s
}

func (l layout) add(s *scope, block graph.Block) {
	switch block := block.(type) {
	case *graph.Node:
		s.ops = append(s.ops, &op{node: block})
	case graph.Sequence:
		for _, part := range block {
			l.add(s, part)
		}
	case *graph.Loop:
		start := len(s.ops)
		l.add(s, block.Body)
		s.ops = append(s.ops, &op{loop: block, start: start})
	case graph.Parallel:
		if l.record != nil {
			s.ops = append(s.ops, &op{probe: l.probe(block)})
		}
		for _, group := range l.groups(block) {
			if len(group) == 1 {
				l.add(s, group[0])
				continue
			}
			together := &op{}
			for _, branch := range group {
				together.branches = append(together.branches, l.scope(branch))
			}
			s.ops = append(s.ops, together)
		}
	}
}

func (l layout) probe(branches graph.Parallel) func(facts) {
	entries, names := make([]*bitset.BitSet, len(branches)), make([]*graph.Node, len(branches))
	for i, branch := range branches {
		entries[i], names[i] = edgesInto(branch), firstNode(branch)
	}
	return func(known facts) {
		var first *graph.Node
		for i, name := range names {
			if known.may.IntersectionCardinality(entries[i]) == 0 {
				continue
			}
			if first == nil {
				first = name
			}
			l.record[[2]*graph.Node{first, name}], l.record[[2]*graph.Node{name, first}] = true, true
		}
	}
}

// groups parts the branches so that no two groups are ever active together.
// Groups can then follow one another without making anything wait.
func (l layout) groups(branches graph.Parallel) [][]graph.Block {
	names := make([]*graph.Node, len(branches))
	for i, branch := range branches {
		names[i] = firstNode(branch)
	}
	var groups [][]graph.Block
	grouped := make([]bool, len(branches))
	for seed := range branches {
		if grouped[seed] {
			continue
		}
		members := []int{seed}
		grouped[seed] = true
		for m := 0; m < len(members); m++ {
			for other := range branches {
				if !grouped[other] && l.known[[2]*graph.Node{names[members[m]], names[other]}] {
					members, grouped[other] = append(members, other), true
				}
			}
		}
		slices.Sort(members)
		var group []graph.Block
		for _, member := range members {
			group = append(group, branches[member])
		}
		groups = append(groups, group)
	}
	return groups
}

func firstNode(block graph.Block) (first *graph.Node) {
	block.Each(func(node *graph.Node) {
		if first == nil {
			first = node
		}
	})
	return first
}

func edgesInto(block graph.Block) *bitset.BitSet {
	edges := &bitset.BitSet{}
	block.Each(func(node *graph.Node) {
		for _, edge := range node.In {
			edges.Set(uint(edge.Index))
		}
	})
	return edges
}
