package ways

import (
	"cmp"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// deed is what a visit does with untrusted data. Each trail is nil if it meets none.
type deed struct {
	// reads is what it works on, decides what chooses its port, and output what its output is made from.
	// A failure is no choice: else no workflow could send a fixed alert when a fetch fails.
	reads, decides, output *Trail
	// exit is set for a subflow.
	exit exit
}

// inMap is what a map gives its node.
type inMap struct {
	// owner is the outermost map, which alone is in the graph.
	owner *workflow.Node
	item  *Trail
}

// act notes the risk of a visit. It leaves the state as it is.
func (e *explorer) act(s *state, node *workflow.Node, in load, within *inMap) (did deed) {
	placed, incoming := node, in.anyUntrusted()
	if within != nil {
		placed, incoming = within.owner, within.item
	}
	var late, feedback *Trail
	for _, value := range e.reads[node] {
		trail := s.facts[fact{kind: untrusted, node: e.source(value), name: value.path}]
		switch {
		case value.forItem || value.root == ofNothing:
			continue
		case value.root == ofItem:
			trail = within.item
		}
		if value.late {
			late = cmp.Or(late, trail.to(node, value.text))
		} else {
			did.reads = cmp.Or(did.reads, trail.to(node, value.text))
		}
	}
	if readsIncoming(node) {
		did.reads = cmp.Or(did.reads, incoming.to(node, "what comes in"))
	}
	if takesFeedback(node) {
		feedback = cmp.Or(s.facts[fact{kind: fedBack, node: placed}], s.facts[fact{kind: fedBack}])
	}
	if node.Body == nil {
		did.reads = cmp.Or(did.reads, feedback.to(node, "the feedback of its loop"))
	}
	if takesFeedback(node) && node.Body == nil && node.Type != nodes.RouterType {
		did.reads = cmp.Or(did.reads, s.facts[fact{kind: untrusted, node: node}].to(node, "its last answer"))
	}
	did.reads = cmp.Or(did.reads, History(node))
	var fetched *Trail
	if source := e.Fetches(node); source != "" {
		fetched = &Trail{Node: node, Source: source}
	}
	steering := e.steering(s, placed)
	if node.Callees != nil {
		did.reads = cmp.Or(did.reads, contextWithin(s, node))
		fetched = e.callTools(node, entry{s, in, did.reads, feedback, steering})
	}
	did.output = cmp.Or(did.reads, late, fetched)
	switch spec := node.Spec.(type) {
	case *nodes.Input:
		did = e.enter(s, did)
	case *nodes.Retry:
		did.output = nil
	case *nodes.Router:
		if did.decides = did.reads; spec.Calls() != nodes.CallsModel {
			did.output = nil
		}
	case *nodes.Evaluator:
		if did.decides = did.output; spec.Mode() == nodes.LLMJudge {
			did.output = cmp.Or(did.output, e.judged(s, placed).to(node, ""))
		}
	case *nodes.Map:
		each := e.act(s, node.Body.Nodes[0], in, &inMap{placed, did.reads})
		did.output, did.reads = each.output.to(node, ""), cmp.Or(did.reads, each.reads.to(node, ""))
		if spec.OnItemError == "continue" {
			// Its errors are a part of its output.
			did.output = cmp.Or(did.output, did.reads)
		}
	case *nodes.Subflow:
		did.exit = e.call(node, node.Body, entry{s, in, did.reads, feedback, steering})
		// Its error may quote anything that it has met.
		did.output, did.reads = did.exit[fact{kind: returned}].to(node, ""), cmp.Or(did.reads, e.fetchedWithin(node), contextWithin(s, node))
	}
	if within != nil && within.item != nil && s.facts[fact{kind: lacks, name: Approval}] != nil {
		steering = cmp.Or(steering, within.item)
	}
	e.note(s, node, in, Risk{Reads: did.reads, Fetched: fetched, Steered: steering.to(node, "")})
	return did
}

// History returns the untrusted turns of a node's session, or nil. It reads them as it begins, so no approval can have shown them.
func History(node *workflow.Node) *Trail {
	if acting := nodes.ActingOf(node.Spec); acting != nil && acting.Session.IsUntrusted() {
		return &Trail{Node: node, Source: "the history of " + node.ID + "'s session", Value: "its history"}
	}
	return nil
}

// steering returns untrusted data that has had a say in whether a node runs, if nobody has approved.
func (e *explorer) steering(s *state, node *workflow.Node) *Trail {
	if s.facts[fact{kind: lacks, name: Approval}] == nil || !e.holds(node) {
		return nil
	}
	for _, decider := range e.Nodes {
		if trail := s.facts[fact{kind: steered, node: decider}]; trail != nil && node.Flow.Follows(decider.Flow) {
			return trail
		}
	}
	return s.facts[fact{kind: steered}]
}

// judged covers what a judge sees besides a value: whatever that was made from, or the workflow's input.
func (e *explorer) judged(s *state, judge *workflow.Node) *Trail {
	for _, maker := range e.Nodes {
		if trail := s.facts[fact{kind: wasUntrusted, node: maker}]; trail != nil && e.comesInto(maker, judge) {
			return trail
		}
	}
	return cmp.Or(s.facts[fact{kind: untrusted, node: e.payload}], s.facts[fact{kind: untrusted, node: e.input}])
}

// comesInto reports whether a node's output can come into another.
func (e *explorer) comesInto(maker, node *workflow.Node) bool {
	passedOn := func(edge *graph.Edge) bool {
		return edge.From == maker.Flow || e.Nodes[edge.From.Index].Type.PassesThrough
	}
	return maker != node && node.Flow.Within(graph.Downstream(maker.Flow, passedOn))
}

func (e *explorer) note(s *state, node *workflow.Node, in load, met Risk) {
	if !e.Matters(node) {
		return
	}
	if e.risks[node] == nil {
		e.risks[node] = &Risk{Lacks: map[string]*Trail{}}
	}
	risk := e.risks[node]
	risk.Reads, risk.Fetched, risk.Steered = cmp.Or(risk.Reads, met.Reads), cmp.Or(risk.Fetched, met.Fetched), cmp.Or(risk.Steered, met.Steered)
	for _, name := range e.lackable() {
		if s.facts[fact{kind: lacks, name: name}] != nil && risk.Lacks[name] == nil {
			risk.Lacks[name] = &Trail{From: in.routes[name], Node: node}
		}
	}
}
