package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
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
	Input         json.RawMessage `json:"input,omitempty" doc:"A model's message, a tool's arguments, or else what came in. A large one is left out; fetch the step."`
	Turns         int             `json:"turns,omitempty" doc:"How often it asked a model."`
	Output        json.RawMessage `json:"output,omitempty"`
	OutputOmitted bool            `json:"output_omitted,omitempty" doc:"The output is too large for this view; fetch the step."`
	Error         *fault.Error    `json:"error,omitempty"`
	Usage         Usage           `json:"usage" doc:"With that of the steps inside it."`
	StartedAt     time.Time       `json:"started_at,omitzero"`
	EndedAt       time.Time       `json:"ended_at,omitzero"`
	Reused        bool            `json:"reused,omitempty" doc:"It comes from the run that this one was forked from, and cost nothing here."`
	Steps         []StepView      `json:"steps,omitempty" doc:"For a map or a subflow, the steps of its items. For an agent, those of the workflows that it called."`
}

// viewer shows steps, with their values while there is room.
type viewer struct {
	blobs store.Blobs
	steps Steps
	room  int
	// inputRoom keeps inputs, which mostly repeat outputs, from crowding those out.
	inputRoom int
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

func (v *viewer) input(ctx context.Context, step *Step) json.RawMessage {
	values := map[string]store.Value{"": step.Input}
	if step.Input.Len() == 0 {
		clear(values)
		for _, id := range step.Sources {
			if source := v.steps[id]; source != nil && id != step.StepID {
				if values[id.Node] = source.Output; source.Passed.Len() > 0 {
					values[id.Node] = source.Passed
				}
			}
		}
	}
	shown := map[string]json.RawMessage{}
	for name, value := range values {
		if value.Len() > v.inputRoom {
			return nil
		}
		v.inputRoom -= value.Len()
		text, err := value.JSON(ctx, v.blobs)
		if shown[name], v.err = text, cmp.Or(v.err, err); len(values) == 1 {
			return text
		}
	}
	if len(shown) == 0 {
		return nil
	}
	merged, _ := jsonvalue.Encode(shown) // it came from JSON
	return merged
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
	view.Input, view.Turns = v.input(ctx, step), step.Answers(KindModel, "")
	view.Output = v.show(ctx, step.Output)
	view.OutputOmitted = view.Output == nil && step.Output.Len() > 0
	switch {
	case over && step.Status != StepCompleted && step.Status != StepFailed:
		view.Status = StepCancelled
	case v.steps.progressOf(visit) == Blocked:
		view.Status = StepWaiting
	}
	for _, frame := range step.Frames(visit.Node) {
		view.Steps = append(view.Steps, v.scope(ctx, frame.Program(), frame.Scope(), over || step.Stops(frame))...)
	}
	for _, inner := range view.Steps {
		view.Usage.Add(inner.Usage)
	}
	return view
}
