package ways

import (
	"cmp"

	"agentforge/shared/nodes"
)

// enter returns what the input node does, given what it does with the context and with a Lambda of its middleware or guardrails.
func (e *explorer) enter(s *state, did deed) deed {
	payload := s.facts[fact{kind: given}].to(e.input, "")
	if e.payload == e.input {
		return deed{reads: did.reads, output: cmp.Or(payload, did.output)}
	}
	return deed{reads: cmp.Or(payload.to(e.input, "the input"), did.reads), output: cmp.Or(payload, did.output)}
}

// rewritten notes what an input node's before leaves behind: the payload as the guardrails left it, and a context that is made of all that it has read.
func (e *explorer) rewritten(s *state, output *Trail) {
	payload := s.facts[fact{kind: given}].to(e.input, "")
	if guardrailsMixIn(e.input) {
		payload = cmp.Or(payload, output)
	}
	for _, path := range e.paths[e.payload] {
		s.facts.set(fact{kind: untrusted, node: e.payload, name: path}, payload)
	}
	if nodes.MiddlewareOf(e.input.Spec).UsesContext(nodes.WayIn) {
		for _, path := range e.contextPaths {
			s.facts.add(fact{kind: untrusted, name: path}, output)
		}
	}
}

// keepContext gives a caller back its own context. An approval inside has only shown what the workflow's before made of it.
func (e *explorer) keepContext(exit, entry facts) {
	if e.payload == e.input {
		return
	}
	for _, path := range e.contextPaths {
		exit.add(fact{kind: untrusted, name: path}, entry[fact{kind: untrusted, name: path}])
	}
}
