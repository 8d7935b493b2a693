package ways

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// explorer walks one workflow.
type explorer struct {
	*search
	*workflow.Program
	wiring
	input *workflow.Node
	// payload stands for the workflow's input. It is the input node, unless middleware makes that node's output another value.
	payload *workflow.Node
	// paths lists the parts of each node's output that are read.
	paths map[*workflow.Node][]string
	// ended marks a state in which an output node has run.
	ended uint
	// retries has the marks of a retry node: one for each time that it has taken again.
	retries map[*graph.Node][]uint
	// loops counts the loops around the block that is being settled.
	loops int
	// exits remembers what a subflow makes of the facts that it is entered with.
	exits map[string]facts
}

func (s *search) explorerOf(program *workflow.Program, called bool) *explorer {
	e := &explorer{search: s, Program: program, input: program.OfType(nodes.InputType)[0], paths: map[*workflow.Node][]string{}, exits: map[string]facts{}}
	if e.payload = e.input; nodes.Rewrites(e.input.Spec) {
		e.payload = new(*e.input)
		e.paths[e.payload] = []string{""}
	}
	var ends []*graph.Node
	for _, node := range program.Nodes {
		if s.holds(node) || (called && node.Type == nodes.OutputType) {
			ends = append(ends, node.Flow)
		}
		e.paths[node] = append(e.paths[node], "")
		for _, read := range s.reads[node] {
			if source := e.source(read); source != nil && !slices.Contains(e.paths[source], read.path) {
				e.paths[source] = append(e.paths[source], read.path)
			}
		}
	}
	// What leads to nothing that matters need not tell states apart.
	e.wire(program.Workflow, graph.Upstream(ends, graph.AnyEdge))
	e.ended, e.retries = e.newMark(), map[*graph.Node][]uint{}
	for _, node := range program.OfType(nodes.RetryType) {
		const mostCounted = 5
		if spec, _ := node.Spec.(*nodes.Retry); spec.MaxRetries == 0 || (s.countsRetries && spec.MaxRetries <= mostCounted) {
			e.retries[node.Flow] = make([]uint, spec.MaxRetries)
			for i := range spec.MaxRetries {
				e.retries[node.Flow][i] = e.newMark()
			}
		}
	}
	return e
}

// holds reports whether a node matters, or runs one that does.
func (s *search) holds(node *workflow.Node) (holds bool) {
	node.Each(func(inner *workflow.Node) { holds = holds || s.Matters(inner) })
	return holds
}

// settle returns the states in which a block can leave those given, which it takes over.
func (e *explorer) settle(block graph.Block, before []*state) []*state {
	if sequence, is := block.(graph.Sequence); is {
		for _, part := range sequence {
			before = e.settle(part, before)
		}
		return before
	}
	if loop, is := block.(*graph.Loop); is {
		return e.repeat(loop, before)
	}
	var after states
	for _, current := range before {
		if e.work -= 10; e.work < 0 {
			return nil
		}
		var outcomes []*state
		switch block := block.(type) {
		case *graph.Node:
			outcomes = e.consider(e.Nodes[block.Index], current)
		case graph.Parallel:
			outcomes = e.sideBySide(block, current)
		}
		for _, outcome := range outcomes {
			after.add(outcome)
		}
	}
	return after.list
}

// repeat goes round until no round starts in a state that is new.
func (e *explorer) repeat(loop *graph.Loop, pending []*state) []*state {
	var rounds, after states
	for e.loops++; len(pending) > 0; {
		var grown []*state
		for _, current := range e.settle(loop.Body, pending) {
			if !slices.ContainsFunc(loop.Back, func(back *graph.Edge) bool { return e.isLive(current, back) && e.runs(current, back.To) }) {
				if e.loops == 1 {
					loop.Each(func(node *graph.Node) { e.forget(current, node) })
				}
				after.add(current)
			} else if merged, grew := rounds.add(current); grew && !slices.Contains(grown, merged) {
				grown = append(grown, merged)
			}
		}
		pending = nil
		for _, current := range grown {
			pending = append(pending, e.clone(current))
		}
	}
	e.loops--
	return after.list
}

// sideBySide settles each branch from the same state, since none can count on what another does, and combines their changes.
func (e *explorer) sideBySide(branches graph.Parallel, entry *state) []*state {
	all := membersOf(branches)
	combined := []*state{e.clone(entry)}
	for _, branch := range branches {
		elsewhere := all.Difference(membersOf(branch))
		var next states
		for _, outcome := range e.settle(branch, []*state{e.clone(entry)}) {
			for _, sofar := range combined {
				if e.work < 0 {
					return nil
				}
				both := e.clone(sofar)
				both.marks.InPlaceUnion(outcome.marks.Difference(&entry.marks))
				both.marks.InPlaceDifference(entry.marks.Difference(&outcome.marks))
				for key, trail := range outcome.facts {
					if entry.facts[key] == nil {
						both.facts.add(key, trail)
					}
				}
				for key := range entry.facts {
					// An approval cannot clear an output that another branch may be making anew.
					if outcome.facts[key] == nil && (key.kind != untrusted || key.node == nil || !key.node.Flow.Within(elsewhere)) {
						delete(both.facts, key)
					}
				}
				next.add(both)
			}
		}
		combined = next.list
	}
	return combined
}

func membersOf(block graph.Block) *bitset.BitSet {
	members := &bitset.BitSet{}
	block.Each(func(node *graph.Node) { members.Set(uint(node.Index)) })
	return members
}
