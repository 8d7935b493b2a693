package ways

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"agentforge/shared/workflow"
)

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
		inner.keepContext(inner.exits[key], known)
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

// callTools follows the workflows among an agent's tools, and returns something untrusted that the agent can get from any of its tools.
func (e *explorer) callTools(agent *workflow.Node, at entry) (fetched *Trail) {
	// A workflow's error, which the model reads, may quote anything that it has met.
	fetched = e.fetchedWithin(agent)
	for _, callee := range agent.Callees {
		exit := e.call(agent, callee.Program, e.through(callee, entry{state: at.state, in: at.in}))
		fetched = cmp.Or(fetched, exit[fact{kind: returned}].to(agent, ""))
	}
	// The model chooses whether to call, and with what, by all that it has read.
	at.input = cmp.Or(at.input, fetched)
	at.steering = cmp.Or(at.steering, at.input)
	for _, callee := range agent.Callees {
		e.call(agent, callee.Program, e.through(callee, at))
	}
	return fetched
}

// through clears a call whose arguments a person always sees.
func (e *explorer) through(callee *workflow.Callee, at entry) entry {
	if !callee.Grant.Approval.Always() {
		return at
	}
	seen := e.clone(at.state)
	approved(seen)
	return entry{state: seen, in: at.in, feedback: at.feedback}
}

func (s *search) fetchedWithin(node *workflow.Node) (fetched *Trail) {
	node.Each(func(inner *workflow.Node) {
		own := History(inner)
		if source := s.Fetches(inner); source != "" {
			own = &Trail{Node: inner, Source: source}
		}
		if own != nil && fetched == nil {
			if fetched = own; inner != node {
				fetched = fetched.to(node, "")
			}
		}
	})
	return fetched
}

// contextWithin returns untrusted context that the workflows which a node runs read, and so can quote in an error.
func contextWithin(s *state, node *workflow.Node) (quoted *Trail) {
	node.Each(func(inner *workflow.Node) {
		for _, value := range readsOf(inner) {
			if inner != node && value.root == ofContext {
				quoted = cmp.Or(quoted, s.facts[fact{kind: untrusted, name: value.path}].to(node, value.text))
			}
		}
	})
	return quoted
}
