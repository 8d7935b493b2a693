package code

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"agentforge/shared/code/library"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
)

// maxCallDepth is Python's. Starlark's own limit takes more stack than a job has memory.
const maxCallDepth = 1000

// Outcome is what a job came to, as it travels between processes.
type Outcome struct {
	Result json.RawMessage `json:"result,omitempty"`
	Fault  *fault.Error    `json:"fault,omitempty"`
}

// ReadOutcome returns the value or the fault in an Outcome's JSON.
func ReadOutcome(data []byte) (any, error) {
	var outcome Outcome
	if err := json.Unmarshal(data, &outcome); err != nil {
		return nil, fmt.Errorf("reading the outcome of user code: %w", err)
	}
	if outcome.Fault != nil {
		return nil, outcome.Fault
	}
	return jsonvalue.Decode(outcome.Result)
}

// Interpret runs a job in this process, with no limit on time or memory. Everyone but a sandbox wants a Runner.
func Interpret(job Job) Outcome {
	_, program, problems := compile(job.Name, job.Source)
	if problems != nil {
		return Outcome{Fault: fault.New(fault.Fatal, Failed, "%s:%d: %s; %s", job.Name, problems[0].Line, problems[0].Problem, problems[0].Fix)}
	}
	value, err := call(program, job)
	if err != nil {
		return Outcome{Fault: explain(job, err)}
	}
	result, err := library.ToJSON(value, MaxResultBytes)
	if err != nil {
		return Outcome{Fault: fault.New(fault.Fatal, Failed, "%s: the result of %s cannot be used: %v", job.Name, job.Entry, err)}
	}
	return Outcome{Result: result}
}

func call(program *starlark.Program, job Job) (starlark.Value, error) {
	thread := newThread()
	globals, err := program.Init(thread, library.Names())
	if err != nil {
		return nil, err
	}
	if !globals.Has(job.Entry) {
		return nil, fmt.Errorf("the code defines no function %s", job.Entry)
	}
	arguments := make(starlark.Tuple, len(job.Arguments))
	for i, argument := range job.Arguments {
		if arguments[i], err = library.FromJSON(thread, argument); err != nil {
			return nil, err
		}
	}
	returned, err := starlark.Call(thread, globals[job.Entry], arguments, nil)
	if err == nil && job.KeepsLast {
		return starlark.Tuple{returned, arguments[len(arguments)-1]}, nil
	}
	return returned, err
}

func newThread() *starlark.Thread {
	const stepsBetweenChecks = 500
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.OnMaxSteps = func(*starlark.Thread) {
		if thread.CallStackDepth() > maxCallDepth {
			thread.Cancel("maximum recursion depth exceeded")
		}
		thread.SetMaxExecutionSteps(thread.Steps + stepsBetweenChecks)
	}
	thread.SetMaxExecutionSteps(stepsBetweenChecks)
	return thread
}

// explain names the innermost line of the user's own file.
func explain(job Job, err error) *fault.Error {
	cause := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "Starlark computation cancelled: "), "fail: ")
	if strings.HasPrefix(cause, "excessive repeat") || strings.HasPrefix(cause, "repeat count") { // Starlark itself refuses the largest allocations
		return job.RanOutOfMemory()
	}
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range slices.Backward(failure.CallStack) {
			if frame.Pos.Filename() == job.Name && frame.Pos.Line > 0 {
				return fault.New(fault.Fatal, Failed, "%s:%d: %s", job.Name, frame.Pos.Line, cause)
			}
		}
	}
	return fault.New(fault.Fatal, Failed, "%s: %s", job.Name, cause)
}
