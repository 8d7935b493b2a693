package ways

import (
	"cmp"
	"slices"
	"strings"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// load is what is on the channels into a node, or goes onto those out of it.
type load struct {
	// sure is what comes in on every run of the state, and untrusted what may.
	sure      []part
	untrusted []cargo
	remark    *Trail
	routes    map[string]*Trail
}

// cargo is an untrusted output. It has no maker if that has run again since.
type cargo struct {
	maker *workflow.Node
	trail *Trail
}

func (l load) anyUntrusted() *Trail {
	if len(l.untrusted) == 0 {
		return nil
	}
	return l.untrusted[0].trail
}

func (e *explorer) arriving(s *state, node *workflow.Node) load {
	in := load{routes: map[string]*Trail{}}
	for _, c := range e.into[node.Flow] {
		for _, value := range c.riders {
			if s.marks.Test(value.mark) && !slices.Contains(in.sure, value.part) {
				in.sure = append(in.sure, value.part)
			}
			if trail := stillUntrusted(s, c, value.node); trail != nil && value.path == "" {
				in.untrusted = append(in.untrusted, cargo{value.node, trail})
			}
		}
		in.remark = cmp.Or(in.remark, s.facts[fact{kind: remarked, channel: c}])
		for _, name := range e.lackable() {
			in.routes[name] = cmp.Or(in.routes[name], s.facts[fact{kind: route, channel: c, name: name}])
		}
	}
	if node == e.input {
		for _, name := range e.lackable() {
			in.routes[name] = s.facts[fact{kind: lacks, name: name}]
		}
	}
	return in
}

// consider returns the states that a node can leave: one for each of its ports.
func (e *explorer) consider(node *workflow.Node, s *state) (outcomes []*state) {
	if !e.runs(s, node.Flow) {
		if !node.Flow.InLoop() {
			e.forget(s, node.Flow)
			e.take(s, node.Flow, "")
		}
		return []*state{s}
	}
	in := e.arriving(s, node)
	e.outdateEvidence(s, node)
	did := e.act(s, node, in, nil)
	delete(s.facts, fact{kind: fedBack, node: node})
	ports := e.portsOf(s, node)
	if e.begin(s, node); node.Type == nodes.OutputType {
		s.marks.Set(e.ended)
		s.facts.add(fact{kind: returned}, did.output)
		return []*state{s}
	}
	for i, port := range ports {
		outcome := s
		if i < len(ports)-1 {
			outcome = e.clone(s)
		}
		e.leave(outcome, node, port, in, did)
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// portsOf has the ports with no edge too, although they fail the run: a gate must not rest on that.
func (e *explorer) portsOf(s *state, node *workflow.Node) []string {
	marks, counted := e.retries[node.Flow]
	if !counted {
		return slices.DeleteFunc(node.Spec.Ports(), func(port string) bool { return port == nodes.PortError && !node.FallsBack(port) })
	}
	for _, mark := range marks {
		if !s.marks.Test(mark) {
			s.marks.Set(mark)
			return []string{graph.Again}
		}
	}
	return []string{nodes.PortExhausted}
}

// outdateEvidence voids the evidence that lies ahead of the node that a loop has gone back to.
func (e *explorer) outdateEvidence(s *state, node *workflow.Node) {
	if len(e.Evidence) == 0 || !slices.ContainsFunc(node.Flow.In, func(edge *graph.Edge) bool { return edge.Back && e.isLive(s, edge) }) {
		return
	}
	for index := range graph.Downstream(node.Flow, isForward).EachSet() {
		e.Nodes[index].Each(func(ahead *workflow.Node) {
			for _, kind := range ahead.Evidence {
				if slices.Contains(e.Evidence, kind) {
					s.facts.add(fact{kind: lacks, name: kind}, &Trail{})
				}
			}
		})
	}
}

// leave ends a visit on a port.
func (e *explorer) leave(s *state, node *workflow.Node, port string, in load, did deed) {
	succeeded := port == node.Spec.Ports()[0]
	if did.exit != nil && succeeded {
		did.exit.apply(s, node)
	}
	if succeeded {
		for _, kind := range node.Evidence {
			delete(s.facts, fact{kind: lacks, name: kind})
		}
	}
	if did.decides != nil && s.facts[fact{kind: lacks, name: Approval}] != nil {
		s.facts.add(fact{kind: steered, node: node}, did.decides)
	}
	out := e.passedOn(s, node, port, in)
	if port == nodes.PortError {
		// Its message may quote what the node was given.
		did.output = cmp.Or(did.output, did.reads)
	}
	if node.Type == nodes.ApprovalType {
		did.output = out.anyUntrusted()
	} else {
		did.output = cmp.Or(did.output, s.facts[fact{kind: wasUntrusted, node: node}])
	}
	e.produce(s, node, did.output)
	switch {
	case !node.Type.PassesThrough || port == nodes.PortError:
		out = load{sure: []part{{node: node}}, untrusted: []cargo{{node, did.output}}}
		if node.Type.Gate {
			out.remark = did.output
		}
	case node.Type == nodes.EvaluatorType:
		out.remark = cmp.Or(did.output, out.remark)
	case node.Flow.Retry && port == graph.Again:
		e.feedBack(s, node, cmp.Or(out.anyUntrusted(), out.remark))
	}
	for _, c := range e.take(s, node.Flow, port) {
		e.send(s, c, out)
		for name, before := range in.routes {
			if s.facts[fact{kind: lacks, name: name}] != nil {
				s.facts.add(fact{kind: route, channel: c, name: name}, &Trail{From: before, Node: node, Port: spoken(node, port)})
			}
		}
	}
}

// spoken is "" for a port that an edge need not name.
func spoken(node *workflow.Node, port string) string {
	if port == node.Spec.Ports()[0] && (port == nodes.PortOut || node.Type != nodes.RouterType) {
		return ""
	}
	return port
}

func (e *explorer) produce(s *state, node *workflow.Node, output *Trail) {
	for _, path := range e.paths[node] {
		// All but the value of an approval's output comes from the person.
		if node.Type != nodes.ApprovalType || path == "" || strings.HasPrefix(path, pathOf("value")) {
			s.facts.set(fact{kind: untrusted, node: node, name: path}, output)
		}
	}
	if node != e.input {
		s.facts.add(fact{kind: wasUntrusted, node: node}, output)
	} else if e.payload != e.input {
		e.rewritten(s, output)
	}
}

// passedOn is what a node that passes values through does pass on.
func (e *explorer) passedOn(s *state, node *workflow.Node, port string, in load) load {
	out := load{sure: slices.Clone(in.sure), remark: in.remark.to(node, "")}
	for _, each := range in.untrusted {
		trail := each.trail.to(node, "")
		if trail.Port = spoken(node, port); node.Flow.Retry && port == graph.Again {
			each.maker = nil
		}
		out.untrusted = append(out.untrusted, cargo{each.maker, trail})
	}
	switch spec := node.Spec.(type) {
	case *nodes.Approval:
		if IsGate(spec, port) {
			out.untrusted = e.approve(s, spec, out)
		}
		if port == nodes.PortApproved && (spec.Mode == nodes.ProvideInput || spec.Mode == nodes.EditOutput) {
			out.sure = nil // the person's value may take their place
		}
	case *nodes.Evaluator:
		// Of several it passes on one, and that is its value.
		if len(out.sure) > 1 {
			out.sure = slices.DeleteFunc(out.sure, func(value part) bool { return value.node == e.input })
		}
		if len(out.sure) > 1 {
			out.sure = nil
		}
		out.sure = append(out.sure, part{node, pathOf("value")})
	case *nodes.Retry:
		if port == graph.Again {
			out.sure = nil
		}
	}
	return out
}

// approve clears what the person was shown, and returns what came in and is still unseen.
func (e *explorer) approve(s *state, spec *nodes.Approval, in load) (unseen []cargo) {
	approved(s)
	var shown []part
	for _, item := range spec.Display.Show {
		for _, ref := range item.Verbatim() {
			if value := readOf(ref); value.root != ofNothing {
				shown = append(shown, part{e.source(value), value.path})
			}
		}
	}
	if len(spec.Display.Show) == 0 {
		shown = append(shown, part{node: e.payload})
	}
	if len(spec.Display.Show) == 0 || spec.Mode == nodes.EditOutput {
		shown, in.untrusted = append(shown, in.sure...), nil
	}
	for _, value := range shown {
		paths := e.paths[value.node]
		if value.node == nil {
			paths = e.contextPaths
		}
		for _, path := range paths {
			if strings.HasPrefix(path, value.path) {
				delete(s.facts, fact{kind: untrusted, node: value.node, name: path})
			}
		}
	}
	return slices.DeleteFunc(in.untrusted, func(each cargo) bool {
		return each.maker != nil && s.facts[fact{kind: untrusted, node: each.maker}] == nil
	})
}

func approved(s *state) {
	for key := range s.facts {
		if key.kind == steered || key == (fact{kind: lacks, name: Approval}) {
			delete(s.facts, key)
		}
	}
}

func (e *explorer) feedBack(s *state, retry *workflow.Node, feedback *Trail) {
	for _, node := range e.Nodes {
		sentTo := slices.ContainsFunc(node.Flow.In, func(edge *graph.Edge) bool { return edge.From == retry.Flow })
		if takesFeedback(node) && (sentTo || (node.Flow.Follows(retry.Flow) && retry.Flow.Follows(node.Flow))) {
			s.facts.add(fact{kind: fedBack, node: node}, feedback)
		}
	}
}

func (e *explorer) send(s *state, c *channel, out load) {
	if c.toApproval {
		for _, value := range out.sure {
			s.marks.Set(e.riderOf(c, value))
		}
	}
	for _, each := range out.untrusted {
		e.carry(s, c, each.maker, each.trail)
	}
	s.facts.add(fact{kind: remarked, channel: c}, out.remark)
}
