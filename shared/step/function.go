// Package step is the one wrapper around every node's handler. It finds the
// step in the execution state, replays it if it is finished, claims it, loads
// what it reads, journals and retries its calls, redacts, checkpoints and
// emits events. A handler is left with only what its node type does.
//
// Any step may be invoked twice, also at once, and may die at any point. So a
// handler runs from its start each time, and gets the same answers from Call
// and Await as before.
package step

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/lambda/messages"

	"agentforge/shared/fault"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/secret"
	"agentforge/shared/workspace"
	"agentforge/statemachines/task"
)

// MaxInvocation is the longest that a Lambda runs, and so the longest lease.
const MaxInvocation = 15 * time.Minute

// Env is the services that a function runs against. It does not show where that is.
type Env struct {
	Runs     *runs.Service
	Registry workspace.Registry
	Secrets  secret.Source
}

// Result is how a step ends. An empty Port means the node's default.
type Result struct {
	Port   string
	Output any
}

// Handler does what a node type does. A *fault.Error fails the node; any other error is the platform's.
type Handler[S nodes.Spec] func(ctx context.Context, s *Step, spec S) (Result, error)

// Function is a node type's Lambda. It implements lambda.Handler.
type Function struct {
	env    *Env
	handle func(context.Context, *Step) (Result, error)
}

// NewFunction wraps a handler.
func NewFunction[S nodes.Spec](env *Env, handler Handler[S]) *Function {
	return &Function{env, func(ctx context.Context, s *Step) (Result, error) {
		spec, ok := s.Node.Spec.(S)
		if !ok {
			return Result{}, fmt.Errorf("the %s node %s was sent to another type's function", s.Node.Type.Name, s.Node.ID)
		}
		return handler(ctx, s, spec)
	}}
}

// signal is an error that steers the machine; its name is one of package task's.
type signal string

func (s signal) Error() string { return string(s) }

const (
	errBusy  = signal(task.Busy)
	errYield = signal(task.Yield)
	errWait  = signal(task.Wait)
	errHalt  = signal(task.Halt)
)

// errFinished means that another invocation has finished the step.
var errFinished = errors.New("the step is finished")

// Invoke handles a task.Request.
func (f *Function) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var request task.Request
	if err := json.Unmarshal(payload, &request); err != nil {
		return nil, fmt.Errorf("the payload is not a task: %w", err)
	}
	slot, err := f.serve(ctx, request)
	if name, steers := errors.AsType[signal](err); steers {
		// Only this type, by value, lets a Go function choose the name that Retry and Catch see.
		return nil, messages.InvokeResponse_Error{Type: string(name), Message: err.Error()}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(slot)
}

func (f *Function) serve(ctx context.Context, request task.Request) (graph.Slot, error) {
	handle := f.env.Runs.Open(runs.Ref{Workspace: request.Execution.Workspace, ID: request.Execution.Run})
	run, version, err := handle.Load(ctx)
	if err != nil {
		return graph.Slot{}, err
	}
	s := &Step{env: f.env, handle: handle, run: run, Version: version, epoch: request.Execution.Epoch, slots: graph.Slots(request.Slots)}
	if request.Op == task.Finish {
		return graph.Slot{}, s.finishRun(ctx)
	}
	if err := s.fence(run); err != nil {
		return graph.Slot{}, err
	}
	if s.Node = version.Node(request.Node); s.Node == nil {
		return graph.Slot{}, fmt.Errorf("%s has no node %q", version.Name, request.Node)
	}
	s.ID = runs.StepID{Node: s.Node.ID, Visit: s.slots[s.Node.ID].Visit + 1}
	if request.Op == task.Park {
		return graph.Slot{}, f.env.Runs.Park(ctx, handle, s.ID, s.epoch, request.Token)
	}
	s.Settings = version.Settings(s.Node)
	s.claim = runs.Claim{Invocation: rand.Text(), Worker: f.env.Runs.Workers.Self(), Until: s.now().Add(MaxInvocation)}
	if deadline, bounded := ctx.Deadline(); bounded {
		s.claim.Until = s.now().Add(time.Until(deadline))
	}
	if err := f.run(ctx, s); err != nil && !errors.Is(err, errFinished) {
		return graph.Slot{}, errors.Join(err, s.release(context.WithoutCancel(ctx)))
	}
	return s.slots.Next(s.Node.Flow, s.record.Port), nil
}

// run brings the step to its end, or returns why it cannot now.
func (f *Function) run(ctx context.Context, s *Step) error {
	if err := s.load(ctx, s.run); err != nil {
		return err
	}
	result, err := f.guarded(ctx, s)
	if failure := fault.As(err); failure != nil && ctx.Err() == nil {
		return s.fail(ctx, failure)
	}
	if err != nil {
		return err
	}
	return s.complete(ctx, result)
}

func (f *Function) guarded(ctx context.Context, s *Step) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "a handler panicked", "run", s.run.ID, "node", s.ID.Node, "stack", string(debug.Stack()))
			err = fault.New(fault.Fatal, "internal_error", "agentforge failed: %v", cause)
		}
	}()
	// A node that calls nothing needs no claim: doing it twice costs nothing, and one write records it.
	if s.Node.Type.CallsOut {
		if err := s.update(ctx, func(*runs.Change) error { return nil }); err != nil {
			return result, err
		}
		if err := s.loadResources(ctx); err != nil {
			return result, err
		}
	}
	if err := s.checkIncoming(ctx); err != nil {
		return result, err
	}
	return f.handle(ctx, s)
}
