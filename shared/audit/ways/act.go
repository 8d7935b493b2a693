package ways

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// deed is what a visit does with untrusted data. Each trail is nil if it meets none.
type deed struct {
	// reads is what it works on, decides what chooses its port, and output what its output is made from.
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
	if node.Body == nil || node.Calls() == nodes.CallsModel {
		did.reads = cmp.Or(did.reads, feedback.to(node, "the feedback of its loop"))
	}
	var fetched *Trail
	if source := e.Fetches(node); source != "" {
		fetched = &Trail{Node: node, Source: source}
	}
	steering := e.steering(s, placed)
	did.output = cmp.Or(did.reads, late, fetched)
	switch spec := node.Spec.(type) {
	case *nodes.Input:
		did.output = s.facts[fact{kind: given}].to(node, "")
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
		did.output = cmp.Or(e.act(s, node.Body.Nodes[0], in, &inMap{placed, did.reads}).output.to(node, ""), did.reads)
	case *nodes.Subflow:
		did.exit = e.call(node, node.Body, entry{s, in, did.reads, feedback, steering})
		// Its error may quote anything that it has met.
		did.output, did.reads = did.exit[fact{kind: returned}].to(node, ""), cmp.Or(did.reads, e.fetchedWithin(node))
	}
	if within != nil && within.item != nil && s.facts[fact{kind: lacks, name: Approval}] != nil {
		steering = cmp.Or(steering, within.item)
	}
	e.note(s, node, in, Risk{Reads: did.reads, Fetched: fetched, Steered: steering.to(node, "")})
	return did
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
	return s.facts[fact{kind: untrusted, node: e.input}]
}

// comesInto reports whether a node's output can come into another.
func (e *explorer) comesInto(maker, node *workflow.Node) bool {
	passedOn := func(edge *graph.Edge) bool {
		return edge.From == maker.Flow || e.Nodes[edge.From.Index].Type.PassesThrough
	}
	return maker != node && node.Flow.Within(graph.Downstream(maker.Flow, passedOn))
}

func (s *search) fetchedWithin(node *workflow.Node) (fetched *Trail) {
	node.Each(func(inner *workflow.Node) {
		if source := s.Fetches(inner); source != "" && fetched == nil {
			fetched = (&Trail{Node: inner, Source: source}).to(node, "")
		}
	})
	return fetched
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

// entry is how a workflow is called.
type entry struct {
	*state
	in                        load
	input, feedback, steering *Trail
}

// exit is what may be so when a workflow that was called has completed.
type exit facts

// call follows a workflow that a node runs. What that says of its own input's trust does not count.
func (e *explorer) call(node *workflow.Node, callee *workflow.Program, at entry) exit {
	known := facts{}
	known.add(fact{kind: given}, at.input)
	known.add(fact{kind: fedBack}, at.feedback)
	known.add(fact{kind: steered}, at.steering)
	for _, name := range e.lackable() {
		if at.facts[fact{kind: lacks, name: name}] != nil {
			known[fact{kind: lacks, name: name}] = &Trail{From: at.in.routes[name], Node: node}
		}
	}
	for _, path := range e.contextPaths {
		known.add(fact{kind: untrusted, name: path}, at.facts[fact{kind: untrusted, name: path}])
	}
	if e.inner[callee] == nil {
		e.inner[callee] = e.explorerOf(callee, true)
	}
	inner, key := e.inner[callee], known.key()
	if inner.exits[key] == nil {
		inner.exits[key] = facts{}
		for _, end := range inner.settle(callee.Plan, []*state{{facts: known}}) {
			if end.marks.Test(inner.ended) {
				inner.exits[key].addOuter(inner, end.facts)
			}
		}
	}
	return exit(inner.exits[key])
}

// key names the facts, which must have no node and no channel.
func (f facts) key() string {
	var names []string
	for key := range maps.Keys(f) {
		names = append(names, fmt.Sprint(key.kind, key.name))
	}
	return fmt.Sprintf("%q", slices.Sorted(slices.Values(names)))
}

// addOuter adds those facts of a workflow that mean something to its caller.
func (f facts) addOuter(inner *explorer, all facts) {
	for key, trail := range all {
		if key.node == nil && key.channel == nil && key.kind != steered {
			f.add(key, trail)
		}
	}
	for _, node := range inner.Nodes {
		f.add(fact{kind: steered}, all[fact{kind: steered, node: node}])
	}
}

// apply gives the caller the approvals and the evidence that every way through the workflow has.
func (x exit) apply(s *state, caller *workflow.Node) {
	if x[fact{kind: lacks, name: Approval}] == nil {
		approved(s)
	}
	for key := range s.facts {
		if (key.kind == lacks || (key.kind == untrusted && key.node == nil)) && x[key] == nil {
			delete(s.facts, key)
		}
	}
	s.facts.add(fact{kind: steered, node: caller}, x[fact{kind: steered}].to(caller, ""))
}
