package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/money"
)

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
	view := &View{Summary: summarize(run)}
	if view.Output, err = run.Output.JSON(ctx, s.Blobs); err != nil {
		return nil, err
	}
	for i := range view.Waiting {
		if _, err := h.describeWait(ctx, &view.Waiting[i]); err != nil {
			return nil, err
		}
	}
	v := &viewer{blobs: s.Blobs, room: maxShown}
	if v.steps, err = h.Steps(ctx, ""); err != nil {
		return nil, err
	}
	// The steps also know of calls that the run's own total has yet to settle.
	view.Steps, view.Usage = v.scope(ctx, version.Program, "", run.Status.Ended()), v.steps.Usage()
	return view, v.err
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
	question.Decision, question.Withdrawn = wait.Decision, wait.Decision == nil && !slices.Contains(run.Waiting, wait.WaitHead)
	return question, nil
}
