package ways

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// channel is an edge out of a loop's node, or all of a node's other edges together. Those are never taken
// back, so it does not matter which of them are live, and a wide join does not multiply the states.
type channel struct {
	// edge is nil if it stands for several.
	edge *graph.Edge
	// The marks: it is live; it was taken; one of its several edges will never be.
	live, taken, spoiled uint
	// lingers is set if what is on it can come in again in a later round.
	lingers bool
	// toApproval is set if an approval may show what is on it.
	toApproval bool
	// riders lists the values that have been on it, in any state.
	riders []rider
}

// rider is a part of a node's output, and the mark of a state in which it surely is on a channel.
type rider struct {
	part
	mark uint
}

// wiring is a workflow's channels.
type wiring struct {
	of    map[*graph.Edge]*channel
	into  map[*graph.Node][]*channel
	rides map[*workflow.Node][]*channel
	// outdates lists the channels whose values no longer come in once a node has run again.
	outdates map[*graph.Node][]*channel
	relevant *bitset.BitSet
	marks    uint
}

func (w *wiring) newMark() uint {
	w.marks++
	return w.marks
}

func isForward(edge *graph.Edge) bool { return !edge.Back }

func (w *wiring) wire(flow *workflow.Workflow, relevant *bitset.BitSet) {
	w.of, w.into, w.outdates = map[*graph.Edge]*channel{}, map[*graph.Node][]*channel{}, map[*graph.Node][]*channel{}
	w.rides, w.relevant = map[*workflow.Node][]*channel{}, relevant
	var approvals []*graph.Node
	for _, approval := range flow.OfType(nodes.ApprovalType) {
		approvals = append(approvals, approval.Flow)
	}
	toApproval := graph.Upstream(approvals, func(edge *graph.Edge) bool { return flow.Nodes[edge.From.Index].Type.PassesThrough && !edge.IsAgain() })
	var rounds []*bitset.BitSet
	shared := map[*graph.Node]*channel{}
	for _, edge := range flow.Graph.Edges {
		if edge.Back {
			rounds = append(rounds, graph.Downstream(edge.To, isForward))
		}
	}
	for _, edge := range flow.Graph.Edges {
		if !edge.To.Within(relevant) {
			continue
		}
		if w.of[edge] = shared[edge.To]; w.of[edge] != nil && !edge.From.InLoop() {
			continue
		}
		c := &channel{live: w.newMark(), taken: w.newMark(), spoiled: w.newMark(), toApproval: edge.To.Within(toApproval)}
		w.of[edge], w.into[edge.To] = c, append(w.into[edge.To], c)
		if c.lingers = edge.To.InLoop() && !edge.Back; !edge.From.InLoop() {
			shared[edge.To] = c
			continue
		}
		if c.edge = edge; edge.To.JoinAll {
			continue
		}
		c.lingers = c.lingers && slices.ContainsFunc(rounds, func(round *bitset.BitSet) bool { return edge.To.Within(round) && !edge.From.Within(round) })
		if c.lingers {
			for index := range edge.From.Ancestors(isForward).EachSet() {
				w.outdates[flow.Graph.Nodes[index]] = append(w.outdates[flow.Graph.Nodes[index]], c)
			}
		}
	}
}

func (w *wiring) isLive(s *state, edge *graph.Edge) bool {
	return w.of[edge] != nil && s.marks.Test(w.of[edge].live)
}

// runs is graph.Slots.Runs, over channels.
func (w *wiring) runs(s *state, node *graph.Node) bool {
	some := len(node.In) == 0 && node.Within(w.relevant)
	for _, c := range w.into[node] {
		live := s.marks.Test(c.live)
		if s.marks.Test(c.spoiled) || (node.JoinAll && c.edge != nil && !c.edge.Back && !live && !s.marks.Test(c.taken)) {
			return false
		}
		some = some || live
	}
	return some
}

// take sets the edges out of a node that has ended on a port. A node that is skipped has none.
func (w *wiring) take(s *state, node *graph.Node, port string) (taken []*channel) {
	for _, edge := range node.Out {
		switch c := w.of[edge]; {
		case c == nil:
		case edge.Port == port:
			s.marks.Set(c.live).SetTo(c.taken, c.edge != nil && edge.To.JoinAll && edge.EntersLoop())
			taken = append(taken, c)
		case c.edge == nil && edge.To.JoinAll:
			s.marks.Set(c.spoiled)
		}
	}
	return taken
}

// riderOf returns the mark of a part on a channel.
func (w *wiring) riderOf(c *channel, value part) uint {
	index := slices.IndexFunc(c.riders, func(known rider) bool { return known.part == value })
	if index < 0 {
		index, c.riders = len(c.riders), append(c.riders, rider{value, w.newMark()})
		w.rides[value.node] = append(w.rides[value.node], c)
	}
	return c.riders[index].mark
}

// unload takes all values off a channel.
func (e *explorer) unload(s *state, c *channel) {
	for _, value := range c.riders {
		s.marks.Clear(value.mark)
		delete(s.facts, fact{kind: carried, node: value.node, channel: c})
	}
	delete(s.facts, fact{kind: remarked, channel: c})
}

func (e *explorer) reset(s *state, c *channel) {
	e.unload(s, c)
	e.consume(s, c)
	s.marks.Clear(c.taken).Clear(c.spoiled)
}

func (e *explorer) consume(s *state, c *channel) {
	s.marks.Clear(c.live)
	for _, name := range e.lackable() {
		delete(s.facts, fact{kind: route, channel: c, name: name})
	}
}

func (s *search) lackable() []string { return append([]string{Approval}, s.Evidence...) }

// forget drops what leads into a node that will not be considered again.
func (e *explorer) forget(s *state, node *graph.Node) {
	for _, c := range e.into[node] {
		e.reset(s, c)
	}
	for _, mark := range e.retries[node] {
		s.marks.Clear(mark)
	}
}

// begin does to the channels what a visit of a node does, whichever port it will take.
func (e *explorer) begin(s *state, node *workflow.Node) {
	for _, c := range e.into[node.Flow] {
		if e.consume(s, c); !c.lingers {
			e.unload(s, c)
		}
	}
	if !node.Flow.InLoop() {
		e.forget(s, node.Flow)
		return
	}
	for _, edge := range node.Flow.Out {
		if c := e.of[edge]; c != nil {
			e.reset(s, c)
		}
	}
	for _, c := range e.outdates[node.Flow] {
		if !s.marks.Test(c.live) {
			e.unload(s, c)
		}
	}
	// Its last output may still be on its way somewhere. No approval of the new one will clear that.
	for _, c := range e.rides[node] {
		for _, value := range c.riders {
			s.marks.SetTo(value.mark, s.marks.Test(value.mark) && value.node != node)
		}
		e.carry(s, c, nil, stillUntrusted(s, c, node))
		delete(s.facts, fact{kind: carried, node: node, channel: c})
	}
}

func (e *explorer) carry(s *state, c *channel, maker *workflow.Node, trail *Trail) {
	if trail != nil {
		e.riderOf(c, part{node: maker})
		s.facts.add(fact{kind: carried, node: maker, channel: c}, trail)
	}
}

// stillUntrusted returns the trail of a node's output on a channel, unless an approval has shown it since.
func stillUntrusted(s *state, c *channel, maker *workflow.Node) *Trail {
	if maker != nil && s.facts[fact{kind: untrusted, node: maker}] == nil {
		return nil
	}
	return s.facts[fact{kind: carried, node: maker, channel: c}]
}
