package compiler

import (
	"slices"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// place is where control can come to rest in a scope: an op's state, its guard, or the end (no op).
type place struct {
	op    *op
	index int
	guard bool
}

// successor is where a state leads; for a node, when it ends on port.
type successor struct {
	port string
	to   place
}

// flow follows one scope until nothing more is learnt. Facts only ever widen, so it ends.
type flow struct {
	program *workflow.Program
	*scope
	pending []place
}

func analyse(program *workflow.Program, top *scope) {
	solve(program, top, noneLive(len(program.Graph.Edges)))
}

func solve(program *workflow.Program, s *scope, known facts) {
	f := flow{program: program, scope: s}
	s.entry = f.follow(0, known)
	for len(f.pending) > 0 {
		// Earliest first, so that a join is looked at once all the ways to it are known.
		at := slices.MinFunc(f.pending, func(a, b place) int { return a.index - b.index })
		f.pending = slices.DeleteFunc(f.pending, func(p place) bool { return p == at })
		switch {
		case at.guard:
			f.leaveGuard(at)
		case at.op.node != nil:
			f.leaveNode(at)
		default:
			f.leaveParallel(at)
		}
	}
}

// follow passes every op from index on whose outcome is known, and returns the first place where something happens.
func (f *flow) follow(index int, known facts) place {
	for index < len(f.ops) {
		current := f.ops[index]
		index++
		answer := no
		switch {
		case current.probe != nil:
			current.probe(known)
		case current.node != nil:
			if answer = known.runs(current.node); answer == no {
				known = known.afterSkip(current.node)
			}
		case current.loop != nil:
			if answer = known.repeats(current.loop); answer == yes {
				index, answer = current.start, no
			}
		case slices.ContainsFunc(current.branches, func(b *scope) bool { return known.may.IntersectionCardinality(&b.into) > 0 }):
			answer = yes
		}
		if answer != no {
			return f.arrive(place{current, index - 1, answer == maybe}, known)
		}
	}
	widen(&f.exit, known)
	return place{}
}

func (f *flow) arrive(at place, known facts) place {
	held := &at.op.atState
	if at.guard {
		held = &at.op.atGuard
	}
	if widen(held, known) {
		f.pending = append(f.pending, at)
	}
	return at
}

func (f *flow) leaveGuard(at place) {
	current, known := at.op, at.op.atGuard.clone()
	if current.loop != nil {
		current.ifYes = f.follow(current.start, known.onRepeat(current.loop))
		current.ifNo = f.follow(at.index+1, known.afterLoop(current.loop))
		return
	}
	current.ifYes = f.arrive(place{current, at.index, false}, known)
	current.ifNo = f.follow(at.index+1, known.afterSkip(current.node))
}

func (f *flow) leaveNode(at place) {
	node, known := at.op.node, at.op.atState.clone()
	at.op.next = nil
	for _, port := range f.portsOf(node) {
		at.op.next = append(at.op.next, successor{port, f.follow(at.index+1, known.afterRun(node, port))})
	}
}

// portsOf lists the ports on which a node's Task can succeed; on one that is not wired it halts.
// A retry node's last port always counts, so that every loop has a way out, as ASL demands.
func (f *flow) portsOf(node *graph.Node) []string {
	ports := slices.DeleteFunc(f.program.Nodes[node.Index].Spec.Ports(), func(port string) bool {
		return !node.Wired(port) && (!node.Retry || port != nodes.PortExhausted)
	})
	if len(ports) == 0 {
		return []string{""}
	}
	return ports
}

func (f *flow) leaveParallel(at place) {
	before := at.op.atState.clone()
	after := before.clone()
	for _, branch := range at.op.branches {
		solve(f.program, branch, before)
		after.adopt(*branch.exit, &branch.touched)
	}
	at.op.next = []successor{{to: f.follow(at.index+1, after)}}
}
