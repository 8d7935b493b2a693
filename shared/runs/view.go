package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/graph"
	"agentforge/shared/money"
	"agentforge/shared/versions"
)

// maxStepOutputs bounds the step outputs in one view; the rest are fetched step by step.
const maxStepOutputs = 3 << 20

// Summary is a run as lists show it.
type Summary struct {
	ID        string            `json:"id"`
	Workflow  string            `json:"workflow"`
	Version   int               `json:"version"`
	Status    Status            `json:"status" enum:"queued,running,waiting_for_approval,paused,completed,failed,cancelled"`
	Scripted  bool              `json:"scripted,omitempty" doc:"Models and tools were replaced by a script, so nothing was paid."`
	Scope     map[string]string `json:"scope,omitempty"`
	Error     *fault.Error      `json:"error,omitempty"`
	Usage     Usage             `json:"usage"`
	Waiting   []WaitView        `json:"waiting"`
	StartedBy string            `json:"started_by"`
	CreatedAt time.Time         `json:"created_at"`
	EndedAt   time.Time         `json:"ended_at,omitzero"`
	LastEvent int               `json:"last_event" doc:"The seq of the latest event."`
}

// View is a whole run.
type View struct {
	Summary
	Output json.RawMessage `json:"output"`
	Steps  []StepView      `json:"steps"`
}

// WaitView is an open wait. Lists leave out all but its head.
type WaitView struct {
	WaitHead
	Message string          `json:"message,omitempty"`
	Actions []Action        `json:"actions,omitempty"`
	Show    json.RawMessage `json:"show,omitempty" doc:"What the person is asked to look at."`
}

// StepView is a step.
type StepView struct {
	StepID
	Type          string          `json:"type"`
	Status        StepStatus      `json:"status" enum:"waiting_for_worker,running,waiting,completed,failed,skipped,cancelled"`
	Port          string          `json:"port,omitempty"`
	Output        json.RawMessage `json:"output,omitempty"`
	OutputOmitted bool            `json:"output_omitted,omitempty" doc:"The output is too large for this view; fetch the step."`
	Error         *fault.Error    `json:"error,omitempty"`
	Usage         Usage           `json:"usage"`
	StartedAt     time.Time       `json:"started_at,omitzero"`
	EndedAt       time.Time       `json:"ended_at,omitzero"`
}

func summarize(run *Run) Summary {
	summary := Summary{
		ID: run.ID, Workflow: run.Workflow, Version: run.Version, Status: run.Status, Scripted: run.Scripted,
		Scope: run.Scope, Error: run.Error, Usage: run.Usage, Waiting: []WaitView{},
		StartedBy: run.StartedBy, CreatedAt: run.CreatedAt, EndedAt: run.EndedAt, LastEvent: run.LastEvent,
	}
	for _, head := range run.Waiting {
		summary.Waiting = append(summary.Waiting, WaitView{WaitHead: head})
	}
	return summary
}

// View returns a run with its steps, in the order of the workflow.
func (s *Service) View(ctx context.Context, ref Ref) (*View, error) {
	h := s.Open(ref)
	run, version, err := h.Load(ctx)
	if err != nil {
		return nil, err
	}
	view := &View{Summary: summarize(run), Steps: []StepView{}}
	if view.Output, err = run.Output.JSON(ctx, s.Blobs); err != nil {
		return nil, err
	}
	for i := range view.Waiting {
		if _, err := h.describeWait(ctx, &view.Waiting[i]); err != nil {
			return nil, err
		}
	}
	steps, err := h.steps(ctx)
	if err != nil {
		return nil, err
	}
	// The steps also know of calls that the run's own total has yet to settle.
	view.Usage = Usage{}
	room := maxStepOutputs
	for _, visit := range trace(version.Plan, steps) {
		step := recordOf(visit, steps, run)
		if step == nil {
			continue
		}
		shown, err := s.viewStep(ctx, run, version, step, step.Output.Len() <= room)
		if err != nil {
			return nil, err
		}
		room -= len(shown.Output)
		view.Usage.Add(step.Usage)
		view.Steps = append(view.Steps, *shown)
	}
	return view, nil
}

// recordOf returns the step of a visit, made up if it has left no record, or nil if it will never come.
func recordOf(visit graph.Visit, steps map[StepID]*Step, run *Run) *Step {
	id := StepID{visit.Node.ID, visit.Number}
	switch {
	case visit.Skipped:
		return &Step{StepID: id, Status: StepSkipped}
	case steps[id] == nil && !run.Status.Ended():
		return &Step{StepID: id, Status: StepReady}
	}
	return steps[id]
}

func (h *Handle) describeWait(ctx context.Context, view *WaitView) (*Wait, error) {
	wait, err := h.Wait(ctx, view.ID)
	if wait == nil {
		return nil, cmp.Or[error](err, fault.New(fault.Validation, "not_found", "the run has no wait %q", view.ID))
	}
	if view.WaitHead, view.Message, view.Actions = wait.WaitHead, wait.Message, wait.Actions; wait.Show.Len() > 0 {
		view.Show, err = wait.Show.JSON(ctx, h.service.Blobs)
	}
	return wait, err
}

// Question is a wait, open or not, as the person who is asked sees it.
type Question struct {
	WaitView
	Workflow  string
	Cost      money.USD
	Decision  *Decision
	Withdrawn bool
}

// Question returns one wait of a run.
func (s *Service) Question(ctx context.Context, ref Ref, id string) (*Question, error) {
	h := s.Open(ref)
	run, err := h.Run(ctx)
	if err != nil {
		return nil, err
	}
	question := &Question{WaitView: WaitView{WaitHead: WaitHead{ID: id}}, Workflow: run.Workflow, Cost: run.Usage.Cost}
	wait, err := h.describeWait(ctx, &question.WaitView)
	if err != nil {
		return nil, err
	}
	question.Decision, question.Withdrawn = wait.Decision, wait.Decision == nil && run.Status.Ended()
	return question, nil
}

// ViewStep returns one step with all of its output.
func (s *Service) ViewStep(ctx context.Context, ref Ref, id StepID) (*StepView, error) {
	h := s.Open(ref)
	run, version, err := h.Load(ctx)
	if err != nil {
		return nil, err
	}
	step, err := h.Step(ctx, id)
	if err != nil {
		return nil, err
	}
	if step == nil {
		return nil, fault.New(fault.Validation, "not_found", "the run has no visit %d of %q", id.Visit, id.Node)
	}
	return s.viewStep(ctx, run, version, step, true)
}

func (s *Service) viewStep(ctx context.Context, run *Run, version *versions.Loaded, step *Step, withOutput bool) (view *StepView, err error) {
	view = &StepView{
		StepID: step.StepID, Type: version.Node(step.Node).Type.Name, Status: step.Status, Port: step.Port, Error: step.Error,
		Usage: step.Usage, StartedAt: step.StartedAt, EndedAt: step.EndedAt, OutputOmitted: !withOutput,
	}
	if open := step.Status == StepReady || step.Status == StepRunning || step.Status == StepWaiting; open && run.Status.Ended() {
		view.Status = StepCancelled
	}
	if withOutput && step.Output.Len() > 0 {
		view.Output, err = step.Output.JSON(ctx, s.Blobs)
	}
	return view, err
}
