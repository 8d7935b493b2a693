package interpreter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"agentforge/statemachines/asl"
)

// Error is an error with a name that Retry and Catch can match.
type Error struct{ Name, Cause string }

func (e *Error) Error() string { return e.Name + ": " + e.Cause }

// ErrIdle ends an execution in which every branch waits for a token. The caller
// starts a new one when there is news, so a run that waits holds no memory.
var ErrIdle = errors.New("every branch waits for a task token")

// Invoker calls a function. It names an error by returning an *Error.
type Invoker func(ctx context.Context, function string, payload []byte) ([]byte, error)

// Execution is one run of a machine.
type Execution struct {
	machine *Machine
	invoke  Invoker
	waits   waits
}

// NewExecution prepares an execution. Its task tokens start with tokenPrefix.
func (m *Machine) NewExecution(tokenPrefix string, invoke Invoker) *Execution {
	return &Execution{machine: m, invoke: invoke, waits: waits{prefix: tokenPrefix, active: 1, open: map[string]*wait{}}}
}

// Run runs the execution, once. It returns only after every invocation has.
func (e *Execution) Run(ctx context.Context, input []byte) ([]byte, error) {
	var value any
	if err := json.Unmarshal(input, &value); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	e.waits.onIdle = func() { cancel(ErrIdle) }
	value, err := e.run(ctx, e.machine, value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// SendTaskSuccess wakes the Task that holds the token, and reports whether there is one.
func (e *Execution) SendTaskSuccess(token string) bool { return e.waits.wake(token) }

func (e *Execution) run(ctx context.Context, m *Machine, value any) (any, error) {
	for name := m.start; name != ""; {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		var err error
		if value, name, err = e.step(ctx, m.states[name], value); err != nil {
			return nil, err
		}
	}
	return value, nil
}

// step runs one state, and returns its output and the name of the next, if any.
func (e *Execution) step(ctx context.Context, s *state, input any) (output any, next string, err error) {
	result := input
	switch s.Type {
	case asl.Choice:
		for _, rule := range s.Choices {
			if holds, err := matches(rule, input); holds || err != nil {
				return input, rule.Next, err
			}
		}
		return input, s.Default, nil
	case asl.Pass:
		if s.Result != nil {
			result = s.Result
		}
	case asl.Parallel:
		result, err = e.each(ctx, len(s.branches), len(s.branches), func(ctx context.Context, i int) (any, error) {
			return e.run(ctx, s.branches[i], input)
		})
	case asl.Map:
		result, err = e.items(ctx, s, input)
	default:
		result, err = e.task(ctx, s, input)
	}
	for _, catcher := range s.Catch {
		if isAmong(err, catcher.ErrorEquals) {
			return input, catcher.Next, nil
		}
	}
	if err == nil && s.ResultSelector != nil {
		result, err = fill(s.ResultSelector, result, nil)
	}
	if err != nil {
		return nil, "", err
	}
	output = input
	if path, keeps := resultPathOf(s.ResultPath); keeps {
		output = placed(input, segments(path), result)
	}
	output, err = lookUp(output, s.OutputPath)
	return output, s.Next, err
}

func (e *Execution) items(ctx context.Context, s *state, input any) (any, error) {
	found, err := lookUp(input, s.ItemsPath)
	items, isList := found.([]any)
	if !isList {
		return nil, cmp.Or[error](err, &Error{asl.ErrRuntime, s.ItemsPath + " is not a list"})
	}
	return e.each(ctx, len(items), s.MaxConcurrency, func(ctx context.Context, i int) (any, error) {
		selected, err := fill(s.ItemSelector, input, items[i])
		if err != nil {
			return nil, err
		}
		return e.run(ctx, s.branches[0], selected)
	})
}

// each runs count branches, in order and up to limit at once. It stops the others when one fails.
func (e *Execution) each(ctx context.Context, count, limit int, run func(context.Context, int) (any, error)) (any, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	results, workers := make([]any, count), max(min(count, limit), 1)
	leave := e.waits.fork(workers)
	var taken atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			var err error
			for i := int(taken.Add(1)) - 1; i < count && err == nil; i = int(taken.Add(1)) - 1 {
				if results[i], err = run(ctx, i); err != nil {
					cancel(err)
				}
			}
			leave(err != nil)
		})
	}
	group.Wait()
	return results, context.Cause(ctx)
}
