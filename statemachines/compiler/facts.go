package compiler

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/graph"
)

// facts is what is known, before any run, of the edges at one place in the machine.
type facts struct {
	may  *bitset.BitSet // an edge that is not in here is not live
	must *bitset.BitSet // an edge that is in here is live
}

type verdict int

const (
	no verdict = iota
	maybe
	yes
)

func noneLive(edges int) facts { return facts{bitset.New(uint(edges)), bitset.New(uint(edges))} }

func (f facts) clone() facts { return facts{f.may.Clone(), f.must.Clone()} }

// widen makes *known also hold for another way of getting there, and reports whether it changed.
func widen(known **facts, other facts) bool {
	if *known == nil {
		*known = new(other.clone())
		return true
	}
	f := **known
	if f.may.IsSuperSet(other.may) && other.must.IsSuperSet(f.must) {
		return false
	}
	f.may.InPlaceUnion(other.may)
	f.must.InPlaceIntersection(other.must)
	return true
}

func (f facts) live(edge *graph.Edge) verdict {
	switch {
	case f.must.Test(uint(edge.Index)):
		return yes
	case f.may.Test(uint(edge.Index)):
		return maybe
	}
	return no
}

func (f facts) set(edge *graph.Edge, live bool) {
	f.may.SetTo(uint(edge.Index), live)
	f.must.SetTo(uint(edge.Index), live)
}

// possible returns those of the edges that may be live.
func (f facts) possible(edges []*graph.Edge) []*graph.Edge {
	return slices.DeleteFunc(slices.Clone(edges), func(e *graph.Edge) bool { return f.live(e) == no })
}

// runs is graph.Slots.Runs, answered from facts.
func (f facts) runs(node *graph.Node) verdict {
	if len(node.In) == 0 {
		return yes
	}
	answer := no
	for _, edge := range node.In {
		answer = max(answer, f.live(edge))
	}
	for _, edge := range node.Required() {
		if edge.EntersLoop() {
			answer = min(answer, max(f.live(edge), maybe))
		} else {
			answer = min(answer, f.live(edge))
		}
	}
	return answer
}

// repeats is graph.Slots.Repeats, answered from facts.
func (f facts) repeats(loop *graph.Loop) verdict {
	answer := no
	for _, edge := range loop.Back {
		answer = max(answer, min(f.live(edge), f.runs(edge.To)))
	}
	return answer
}

func (f facts) afterRun(node *graph.Node, port string) facts {
	after := f.clone()
	for _, edge := range node.In {
		after.set(edge, false)
	}
	for _, edge := range node.Out {
		after.set(edge, edge.Port == port)
	}
	return after
}

// afterSkip keeps the edges of a join in a loop, which may be waiting for the others in a later round.
func (f facts) afterSkip(node *graph.Node) facts {
	if (node.JoinAll && node.InLoop()) || !slices.ContainsFunc(node.In, func(e *graph.Edge) bool { return f.live(e) != no }) {
		return f
	}
	after := f.clone()
	for _, edge := range node.In {
		after.set(edge, false)
	}
	return after
}

func (f facts) afterLoop(loop *graph.Loop) facts {
	after := f.clone()
	for _, edge := range loop.Back {
		if !edge.To.JoinAll {
			after.set(edge, false)
		}
	}
	return after
}

func (f facts) onRepeat(loop *graph.Loop) facts {
	again := f.clone()
	if possible := f.possible(loop.Back); len(possible) == 1 {
		again.set(possible[0], true)
	}
	return again
}

// adopt takes from a branch's exit what it knows of the edges that it touches.
func (f facts) adopt(exit facts, touched *bitset.BitSet) {
	for edge := range touched.EachSet() {
		f.may.SetTo(edge, exit.may.Test(edge))
		f.must.SetTo(edge, exit.must.Test(edge))
	}
}
