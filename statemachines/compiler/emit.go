package compiler

import (
	"fmt"
	"slices"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/statemachines/asl"
	"agentforge/statemachines/task"
)

// A node's Task is named by its id. Every other state has a space in its name, which no id has.
const (
	startState  = "Start run"
	finishState = "Finish run"
)

// whole is what the emitters of a workflow and of all that it runs share.
type whole struct {
	functions Functions
	emitted   map[*workflow.Node]bool
	bodies    int
}

// emitter writes the states of one program.
type emitter struct {
	*whole
	program *workflow.Program
	// prefix starts the names of the states, which must differ across a whole machine. It is empty at the top.
	prefix string
	top    *scope
	slots  slotMap
	// numbers names the Parallel states and the loops, in the order of the plan.
	numbers map[*op]int
}

func newEmitter(program *workflow.Program, whole *whole, prefix string) *emitter {
	// A first pass, with every branch in line, shows which can be active together.
	overlaps := overlaps{}
	analyse(program, layOut(program.Plan, nil, overlaps))
	e := &emitter{
		whole: whole, program: program, prefix: prefix, top: layOut(program.Plan, overlaps, nil), numbers: map[*op]int{},
		slots: slotMap{paths: map[*graph.Node]string{}, initial: map[string]any{}},
	}
	analyse(program, e.top)
	e.slots.place(e.top, slotsRoot, e.number)
	return e
}

func (e *emitter) number(o *op) int {
	if e.numbers[o] == 0 {
		e.numbers[o] = len(e.numbers) + 1
	}
	return e.numbers[o]
}

func (e *emitter) machine() *asl.Machine {
	body := scopeEmitter{emitter: e, path: slotsRoot, end: finishState}
	first := body.emit(e.top)
	start := &asl.State{Name: startState, Type: asl.Pass, Result: e.slots.initial, ResultPath: resultPath(slotsRoot), Next: first}
	finish := e.invoke(finishState, nodes.OutputType.Function(), map[string]any{"op": task.Finish})
	finish.Retry, finish.End = []asl.Retrier{{ErrorEquals: []string{task.Halt}}, retryBusy, retryPlatform}, true
	return &asl.Machine{
		Comment: "AgentForge workflow " + e.program.Name,
		StartAt: startState,
		States:  slices.Concat(asl.States{start}, body.states, asl.States{finish}),
	}
}

// scopeEmitter writes the states of one scope.
type scopeEmitter struct {
	*emitter
	states asl.States
	// path is where the scope's slots lie; end names the state after its last op.
	path, end string
	// result is what a branch or an item hands back. It is empty for the machine itself.
	result    string
	endIsUsed bool
}

// inner returns the states of a branch or an item.
func (s *scopeEmitter) inner(from *scope) *asl.Machine {
	first := s.emit(from)
	if s.endIsUsed {
		s.states = append(s.states, &asl.State{Name: s.end, Type: asl.Pass, OutputPath: s.result, End: true})
	}
	return &asl.Machine{StartAt: first, States: s.states}
}

// emit writes the states that can be reached, and returns the name of the first.
func (s *scopeEmitter) emit(from *scope) string {
	reached := map[place]bool{}
	var visit func(place)
	visit = func(at place) {
		if at.op == nil || reached[at] {
			return
		}
		if reached[at] = true; at.guard {
			visit(at.op.ifYes)
			visit(at.op.ifNo)
			return
		}
		for _, next := range at.op.next {
			visit(next.to)
		}
	}
	visit(from.entry)
	for index, current := range from.ops {
		if at := (place{current, index, true}); reached[at] {
			s.guard(at)
		}
		if at := (place{current, index, false}); reached[at] && current.node != nil {
			s.node(current)
		} else if reached[at] {
			s.parallel(at)
		}
	}
	return s.name(from.entry)
}

func (s *scopeEmitter) name(at place) string {
	switch {
	case at.op == nil:
		s.endIsUsed = true
		return s.end
	case at.op.loop != nil:
		return fmt.Sprintf("%sLoop %d: again?", s.prefix, s.number(at.op))
	case at.op.node == nil:
		return fmt.Sprintf("%sParallel %d", s.prefix, s.number(at.op))
	case at.guard:
		return s.prefix + at.op.node.ID + ": reached?"
	}
	return s.prefix + at.op.node.ID
}

// leadTo sets where a state goes.
func (s *scopeEmitter) leadTo(state *asl.State, to place) {
	if to.op == nil && s.result != "" {
		state.End, state.OutputPath = true, s.result
	} else {
		state.Next = s.name(to)
	}
}

func (s *scopeEmitter) guard(at place) {
	var rule asl.Rule
	if at.op.loop != nil {
		rule = s.slots.repeats(at.op.loop, *at.op.atGuard)
	} else {
		rule = s.slots.runs(at.op.node, *at.op.atGuard)
	}
	rule.Next = s.name(at.op.ifYes)
	s.states = append(s.states, &asl.State{Name: s.name(at), Type: asl.Choice, Choices: []asl.Rule{rule}, Default: s.name(at.op.ifNo)})
}

func (s *scopeEmitter) node(current *op) {
	node, slot := s.program.Nodes[current.node.Index], s.slots.paths[current.node]
	run, wait := s.nodeStates(node, slot)
	s.states, s.emitted[node] = append(s.states, run, wait), true

	last := current.next[len(current.next)-1].to
	choice := &asl.State{Name: run.Name + ": port?", Type: asl.Choice}
	nest := func(body *workflow.Program, name, next string) {
		items := s.itemsState(node, body, run, slot)
		items.Name, s.states = run.Name+": "+name, append(s.states, items)
		choice.Choices = append(choice.Choices, asl.Rule{Variable: slot + ".next", StringEquals: next, Next: items.Name})
	}
	if node.Body != nil {
		nest(node.Body, "items", task.RunItems)
	}
	for i, callee := range node.Callees {
		// A state's name has 80 characters at most.
		nest(callee.Program, fmt.Sprintf("tool %d, %.20s", i+1, callee.Key), task.RunCallee(callee.Key))
	}
	for _, next := range current.next {
		if next.to != last {
			choice.Choices = append(choice.Choices, asl.Rule{Variable: slot + ".port", StringEquals: next.port, Next: s.name(next.to)})
		}
	}
	if len(choice.Choices) == 0 {
		s.leadTo(run, last)
		return
	}
	run.Next, choice.Default = choice.Name, s.name(last)
	s.states = append(s.states, choice)
}

func (s *scopeEmitter) parallel(at place) {
	path := parallelPath(s.path, s.number(at.op))
	state := &asl.State{Name: s.name(at), Type: asl.Parallel, ResultSelector: map[string]any{}, ResultPath: resultPath(path)}
	for i, branch := range at.op.branches {
		own := path + "." + branchKey(i)
		inner := scopeEmitter{emitter: s.emitter, path: own, result: own, end: fmt.Sprintf("%s: end of branch %d", state.Name, i+1)}
		state.Branches = append(state.Branches, inner.inner(branch))
		state.ResultSelector[branchKey(i)+".$"] = fmt.Sprintf("$[%d]", i)
	}
	s.leadTo(state, at.op.next[0].to)
	s.states = append(s.states, state)
}
