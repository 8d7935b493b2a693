// Package compiler turns a workflow into a Step Functions state machine.
//
// The graph's plan says in which order nodes are considered. Done naively,
// each would need a guard that tests its edges. So the plan is laid out as a
// list of operations (layout.go), an analysis works out which edges may be
// live at each (flow.go), and only a test whose answer is open becomes a
// state (emit.go). Where one path is active at a time, none is.
package compiler

import (
	"encoding/json"
	"fmt"
	"strings"

	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/statemachines/asl"
)

// Machine is a compiled workflow.
type Machine struct {
	// Definition is compact ASL. The same workflow always gives the same bytes.
	Definition json.RawMessage
	// NeverRun lists the nodes that have no state, since no run can reach them.
	NeverRun []string
}

// Functions gives the name or ARN of the Lambda for a node type.
type Functions func(nodeType string) string

// Placeholder names a function as SAM's DefinitionSubstitutions expect: ${AgentFunction}.
func Placeholder(nodeType string) string {
	return "${" + strings.ToUpper(nodeType[:1]) + nodeType[1:] + "Function}"
}

// LimitError is a workflow that Step Functions could not hold.
type LimitError struct{ Problem, Fix string }

func (e *LimitError) Error() string { return e.Problem + "; " + e.Fix }

// Compile compiles a workflow that has validated.
func Compile(program *workflow.Program, functions Functions) (*Machine, error) {
	if err := checkHistory(program); err != nil {
		return nil, err
	}
	// A first pass, with every branch in line, shows which can be active together.
	overlaps := overlaps{}
	analyse(program, layOut(program.Plan, nil, overlaps))
	top := layOut(program.Plan, overlaps, nil)
	analyse(program, top)

	e := newEmitter(program, functions, top)
	definition, err := json.Marshal(e.machine(top))
	if err != nil {
		return nil, err
	}
	if len(definition) > asl.MaxDefinitionBytes {
		return nil, &LimitError{
			fmt.Sprintf("the state machine has %d bytes, and Step Functions takes %d", len(definition), asl.MaxDefinitionBytes),
			"split the workflow",
		}
	}
	machine := &Machine{Definition: definition}
	for _, node := range program.Nodes {
		if !e.emitted[node.ID] {
			machine.NeverRun = append(machine.NeverRun, node.ID)
		}
	}
	return machine, nil
}

// checkHistory leaves a fifth of an execution's 25,000 events for choices, waits and retries.
func checkHistory(program *workflow.Program) error {
	const eventsPerStep, eventsForSteps = 5, 20_000
	rounds := 1
	for _, node := range program.Nodes {
		if retry, ok := node.Spec.(*nodes.Retry); ok {
			rounds += retry.MaxRetries
		}
	}
	possible := 0
	for _, node := range program.Nodes {
		if possible++; node.Flow.InLoop() {
			possible += rounds - 1
		}
	}
	if steps := min(possible, program.Limits.Steps()); steps*eventsPerStep > eventsForSteps {
		return &LimitError{
			fmt.Sprintf("a run may take %d steps, more than a Step Functions history holds", steps),
			fmt.Sprintf("set limits.max_node_executions to %d or less", eventsForSteps/eventsPerStep),
		}
	}
	return nil
}
