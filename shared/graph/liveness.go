package graph

import "slices"

// Slot is all that control flow remembers of a node: its latest visit.
type Slot struct {
	Port  string `json:"port"`
	Visit int    `json:"visit"`
	// Tick orders the visits of nodes that are joined by a path.
	Tick int `json:"tick"`
}

// Slots holds the slot of each node that has run, by id.
type Slots map[string]Slot

// Next is the slot that the node's next visit leaves if it ends on port.
func (s Slots) Next(node *Node, port string) Slot {
	highest := 0
	for _, slot := range s {
		highest = max(highest, slot.Tick)
	}
	return Slot{Port: port, Visit: s[node.ID].Visit + 1, Tick: highest + 1}
}

// Taken reports whether the latest visit of the edge's source ended on its port.
func (s Slots) Taken(e *Edge) bool { return s[e.From.ID].Port == e.Port }

// Live reports whether the edge was taken and its target has not run since.
func (s Slots) Live(e *Edge) bool { return s.Taken(e) && s[e.From.ID].Tick > s[e.To.ID].Tick }

// InLoop reports whether the node can run more than once.
func (n *Node) InLoop() bool { return len(n.loops) > 0 }

// EntersLoop reports whether the edge comes from outside the innermost loop of its target.
// A join on all edges counts such an edge in every round.
func (e *Edge) EntersLoop() bool { return e.To.InLoop() && !e.From.Within(e.To.loops[0]) }

// Required lists the edges that must all be live for the node to run.
// Back edges are not among them, or the first round could never start.
func (n *Node) Required() []*Edge {
	if !n.JoinAll {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.In), func(e *Edge) bool { return e.Back })
}

// Runs reports whether the node runs when it is considered.
func (s Slots) Runs(n *Node) bool {
	for _, edge := range n.Required() {
		if !s.Live(edge) && (!edge.EntersLoop() || !s.Taken(edge)) {
			return false
		}
	}
	return slices.ContainsFunc(n.In, s.Live) || (len(n.In) == 0 && s[n.ID].Visit == 0)
}

// Repeats reports whether the loop goes round again.
func (s Slots) Repeats(l *Loop) bool {
	return slices.ContainsFunc(l.Back, func(e *Edge) bool { return s.Live(e) && s.Runs(e.To) })
}

// Incoming lists the edges whose values reach a visit of the node: the live
// ones, and those of an earlier round that the loop has not gone back behind.
func (s Slots) Incoming(g *Graph, n *Node) []*Edge {
	var edges []*Edge
	for _, edge := range n.In {
		if s.Live(edge) || (s.Taken(edge) && !edge.Back && (n.JoinAll || !s.outdated(g, edge.From))) {
			edges = append(edges, edge)
		}
	}
	return edges
}

func (s Slots) outdated(g *Graph, n *Node) bool {
	for index := range n.forwardAncestors.EachSet() {
		if s[g.Nodes[index].ID].Tick > s[n.ID].Tick {
			return true
		}
	}
	return false
}

// SentBack returns the retry node that caused this visit of the node, or nil.
func (s Slots) SentBack(g *Graph, n *Node) *Node {
	var latest *Node
	since := s[n.ID].Tick
	for index := range n.ancestors.EachSet() {
		retry := g.Nodes[index]
		related := n.Within(retry.ancestors) || slices.ContainsFunc(n.In, func(e *Edge) bool { return e.From == retry })
		if slot := s[retry.ID]; retry.Retry && related && slot.Port == Again && slot.Tick > since {
			latest, since = retry, slot.Tick
		}
	}
	return latest
}
