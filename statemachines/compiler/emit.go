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

type emitter struct {
	program   *workflow.Program
	functions Functions
	slots     slotMap
	// numbers names the Parallel states and the loops, in the order of the plan.
	numbers map[*op]int
	emitted map[string]bool
}

func newEmitter(program *workflow.Program, functions Functions, top *scope) *emitter {
	e := &emitter{
		program: program, functions: functions, numbers: map[*op]int{}, emitted: map[string]bool{},
		slots: slotMap{paths: map[*graph.Node]string{}, initial: map[string]any{}},
	}
	e.slots.place(top, slotsRoot, e.number)
	return e
}

func (e *emitter) number(o *op) int {
	if e.numbers[o] == 0 {
		e.numbers[o] = len(e.numbers) + 1
	}
	return e.numbers[o]
}

func (e *emitter) machine(top *scope) *asl.Machine {
	body := scopeEmitter{emitter: e, path: slotsRoot, end: finishState}
	first := body.emit(top)
	start := &asl.State{Name: startState, Type: asl.Pass, Result: e.slots.initial, ResultPath: resultPath(slotsRoot), Next: first}
	finish := invoke(finishState, e.functions(nodes.OutputType.Name), map[string]any{"op": task.Finish})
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
	isBranch  bool
	endIsUsed bool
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
		return fmt.Sprintf("Loop %d: again?", s.number(at.op))
	case at.op.node == nil:
		return fmt.Sprintf("Parallel %d", s.number(at.op))
	case at.guard:
		return at.op.node.ID + ": reached?"
	}
	return at.op.node.ID
}

// leadTo sets where a state goes. The last state of a branch hands back the branch's own slots.
func (s *scopeEmitter) leadTo(state *asl.State, to place) {
	if to.op == nil && s.isBranch {
		state.End, state.OutputPath = true, s.path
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
	node, slot := current.node, s.slots.paths[current.node]
	run, wait := nodeStates(node.ID, s.functions(s.program.Nodes[node.Index].Type.Name), slot)
	s.states, s.emitted[node.ID] = append(s.states, run, wait), true

	last := current.next[len(current.next)-1].to
	choice := &asl.State{Name: node.ID + ": port?", Type: asl.Choice}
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
		inner := scopeEmitter{
			emitter: s.emitter, path: path + "." + branchKey(i), end: fmt.Sprintf("%s: end of branch %d", state.Name, i+1), isBranch: true,
		}
		first := inner.emit(branch)
		if inner.endIsUsed {
			inner.states = append(inner.states, &asl.State{Name: inner.end, Type: asl.Pass, OutputPath: inner.path, End: true})
		}
		state.Branches = append(state.Branches, &asl.Machine{StartAt: first, States: inner.states})
		state.ResultSelector[branchKey(i)+".$"] = fmt.Sprintf("$[%d]", i)
	}
	s.leadTo(state, at.op.next[0].to)
	s.states = append(s.states, state)
}
