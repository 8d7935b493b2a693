package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/store"
	"agentforge/shared/workflow"
)

// maxShown bounds the values in one view; the rest are fetched step by step.
const maxShown = 3 << 20

// StepView is a step.
type StepView struct {
	StepID
	Type          string          `json:"type"`
	Status        StepStatus      `json:"status" enum:"waiting_for_worker,running,waiting,completed,failed,skipped,cancelled"`
	Port          string          `json:"port,omitempty"`
	Output        json.RawMessage `json:"output,omitempty"`
	OutputOmitted bool            `json:"output_omitted,omitempty" doc:"The output is too large for this view; fetch the step."`
	Error         *fault.Error    `json:"error,omitempty"`
	Usage         Usage           `json:"usage" doc:"With that of the steps inside it."`
	StartedAt     time.Time       `json:"started_at,omitzero"`
	EndedAt       time.Time       `json:"ended_at,omitzero"`
	Reused        bool            `json:"reused,omitempty" doc:"It comes from the run that this one was forked from, and cost nothing here."`
	Steps         []StepView      `json:"steps,omitempty" doc:"For a map or a subflow, the steps of its items."`
}

// StepDetail is a step with what it was given, and the calls that it made.
type StepDetail struct {
	StepView
	Input json.RawMessage `json:"input,omitempty" doc:"A model's message, a tool's arguments or a function's value."`
	Calls []CallView      `json:"calls"`
}

// CallView is one attempt at a call.
type CallView struct {
	Name      string          `json:"name"`
	Attempt   int             `json:"attempt"`
	Kind      string          `json:"kind" enum:"model,tool,function,discovery"`
	Target    string          `json:"target"`
	State     CallState       `json:"state" enum:"intended,done,failed,unknown,lost,cut"`
	Cached    bool            `json:"cached,omitempty" doc:"An identical read had been made, so this one was not."`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty" doc:"For a model: its text, reasoning and tool_calls."`
	Error     *fault.Error    `json:"error,omitempty"`
	Usage     Usage           `json:"usage"`
	StartedAt time.Time       `json:"started_at"`
	EndedAt   time.Time       `json:"ended_at,omitzero"`
}

// viewer shows steps, with their values while there is room.
type viewer struct {
	blobs store.Blobs
	steps Steps
	room  int
	// err is the first value that could not be read.
	err error
}

func (v *viewer) show(ctx context.Context, value store.Value) json.RawMessage {
	if value.Len() == 0 || value.Len() > v.room {
		return nil
	}
	shown, err := value.JSON(ctx, v.blobs)
	v.room, v.err = v.room-len(shown), cmp.Or(v.err, err)
	return shown
}

// scope shows the steps of a scope. Over is set if none of them will go on.
func (v *viewer) scope(ctx context.Context, program *workflow.Program, scope Scope, over bool) []StepView {
	views := []StepView{}
	for _, visit := range v.steps.visits(program, scope) {
		if visit.Step != nil || visit.Skipped || !over {
			views = append(views, v.visit(ctx, visit, over))
		}
	}
	return views
}

func (v *viewer) visit(ctx context.Context, visit visit, over bool) StepView {
	view, step := StepView{StepID: visit.StepID, Type: visit.Node.Type.Name, Status: StepReady}, visit.Step
	if visit.Skipped {
		view.Status = StepSkipped
	}
	if visit.Skipped || step == nil {
		return view
	}
	view.Status, view.Port, view.Usage, view.StartedAt, view.EndedAt = step.Status, step.Port, step.Usage, step.StartedAt, step.EndedAt
	view.Reused, view.Error = step.Reused, cmp.Or(step.Error, step.Escalated)
	view.Output = v.show(ctx, step.Output)
	view.OutputOmitted = view.Output == nil && step.Output.Len() > 0
	switch {
	case over && step.Status != StepCompleted && step.Status != StepFailed:
		view.Status = StepCancelled
	case v.steps.progressOf(visit) == Blocked:
		view.Status = StepWaiting
	}
	for item := range cmp.Or(step.Items, &Items{}).Count {
		view.Steps = append(view.Steps, v.scope(ctx, visit.Node.Body, Frame{visit.StepID, visit.Node, item}.Scope(), over || step.Error != nil)...)
	}
	for _, inner := range view.Steps {
		view.Usage.Add(inner.Usage)
	}
	return view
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
	v := &viewer{blobs: s.Blobs, room: max(maxShown, step.Output.Len())}
	if v.steps, err = h.Steps(ctx, id.Prefix()); err != nil {
		return nil, err
	}
	detail := &StepDetail{StepView: v.visit(ctx, visit{StepID: id, Node: program.Node(id.Node), Step: step}, aborted || run.Status.Ended())}
	detail.Input = v.show(ctx, step.Input)
	calls, err := h.calls(ctx, id.Prefix())
	calls = slices.DeleteFunc(calls, func(call *Call) bool { return call.Step != id })
	detail.Calls = make([]CallView, len(calls))
	for i, call := range calls {
		detail.Calls[i] = v.call(ctx, call)
	}
	return detail, cmp.Or(err, v.err)
}

func (v *viewer) call(ctx context.Context, call *Call) CallView {
	view := CallView{
		Name: call.Name, Attempt: call.Attempt, Kind: call.Kind, Target: call.Target, State: call.State, Cached: call.Cached,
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
