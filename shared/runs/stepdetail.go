package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/nodes"
)

// StepDetail is a step with the calls that it made.
type StepDetail struct {
	StepView
	Calls   []CallView      `json:"calls"`
	Context json.RawMessage `json:"context,omitempty" doc:"On the run's input step: the context that the run was started with."`
}

// CallView is one attempt at a call.
type CallView struct {
	Name      string          `json:"name"`
	Attempt   int             `json:"attempt"`
	Kind      string          `json:"kind" enum:"model,tool,workflow,function,discovery,guardrail,session"`
	Target    string          `json:"target"`
	State     CallState       `json:"state" enum:"intended,done,failed,unknown,lost,cut"`
	Cached    bool            `json:"cached,omitempty" doc:"An identical read had been made, so this one was not."`
	Reopened  bool            `json:"reopened,omitempty" doc:"It failed its step, and a retry of the step set it aside."`
	Withheld  bool            `json:"withheld,omitempty" doc:"Its values are left out, since they may hold what an output guardrail has not let through."`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty" doc:"For a model: its text, reasoning and tool_calls."`
	Error     *fault.Error    `json:"error,omitempty"`
	Usage     Usage           `json:"usage"`
	StartedAt time.Time       `json:"started_at"`
	EndedAt   time.Time       `json:"ended_at,omitzero"`
}

// ViewStep returns one step with all of its output, and its calls.
func (s *Service) ViewStep(ctx context.Context, ref Ref, id StepID) (*StepDetail, error) {
	h := s.Open(ref)
	run, version, err := h.Load(ctx)
	if err != nil {
		return nil, err
	}
	frames, program := id.Scope.Resolve(version.Program)
	step, err := h.Step(ctx, id)
	if err != nil || step == nil || step.Status == StepVoid || program == nil {
		return nil, cmp.Or[error](err, fault.New(fault.Validation, "not_found", "the run has no visit %d of %q", id.Visit, id.Node))
	}
	aborted, err := h.Aborted(ctx, frames)
	if err != nil {
		return nil, err
	}
	v := &viewer{blobs: s.Blobs, room: max(maxShown, step.Output.Len()), inputRoom: max(maxShown, step.Input.Len())}
	if v.steps, err = h.Steps(ctx, id.Prefix()); err != nil {
		return nil, err
	}
	for _, source := range step.Sources {
		if v.steps[source], err = h.Step(ctx, source); err != nil {
			return nil, err
		}
	}
	detail := &StepDetail{StepView: v.visit(ctx, visit{StepID: id, Node: program.Node(id.Node), Step: step}, aborted || run.Status.Ended())}
	if id.Scope == "" && detail.Type == nodes.InputType.Name {
		request, err := h.Request(ctx)
		if err != nil {
			return nil, err
		}
		detail.Context = v.show(ctx, request.Context)
	}
	calls, err := h.calls(ctx, id.Prefix())
	calls = slices.DeleteFunc(calls, func(call *Call) bool { return call.Step != id })
	detail.Calls = make([]CallView, len(calls))
	for i, call := range calls {
		if detail.Calls[i] = v.call(ctx, call); step.withholds(call, program.Node(id.Node).Spec) {
			detail.Calls[i].withhold()
		}
	}
	return detail, cmp.Or(err, v.err)
}

func (v *viewer) call(ctx context.Context, call *Call) CallView {
	view := CallView{
		Name: call.Name, Attempt: call.Attempt, Kind: call.Kind, Target: call.Target, State: call.State, Cached: call.Cached,
		Reopened:  call.Reopened > 0,
		Arguments: v.show(ctx, call.Arguments), Result: v.show(ctx, call.Result),
		Error: call.Error, Usage: call.Usage, StartedAt: call.StartedAt, EndedAt: call.EndedAt,
	}
	// The provider's own form of a turn repeats the rest, and is for nobody else to rely on.
	var turn map[string]json.RawMessage
	if call.Kind == KindModel && json.Unmarshal(view.Result, &turn) == nil {
		delete(turn, "native")
		view.Result, _ = json.Marshal(turn) // it came from JSON
	}
	return view
}
