package drafting

import (
	"context"
	"time"

	"agentforge/shared/drafting/mend"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/runs"
)

// What becomes of a request. One that is answered has a message, such as a question, and no definition.
const (
	Running  = "running"
	Paused   = "paused"
	Saved    = "saved"
	Answered = "answered"
	Failed   = "failed"
)

// Outcome is the output of the builder's run.
type Outcome struct {
	Status     string       `json:"status" enum:"running,paused,saved,answered,failed"`
	Workflow   string       `json:"workflow,omitempty"`
	Version    int          `json:"version,omitempty" doc:"The draft that was saved."`
	Digest     string       `json:"digest,omitempty"`
	Definition string       `json:"definition,omitempty" doc:"What was saved, or else the last attempt."`
	Message    string       `json:"message,omitempty" doc:"The model's own words, which nothing has checked."`
	Changes    []mend.Edit  `json:"changes" doc:"What code has changed in the model's definition."`
	Findings   finding.List `json:"findings" doc:"Of a saved draft, its warnings and what would block activation; else why the last attempt was not saved."`
	Repairs    int          `json:"repairs" doc:"How often findings were handed back to the model."`
	Model      string       `json:"model,omitempty"`
	Error      *fault.Error `json:"error,omitempty"`
}

// Draft is a request, and what has become of it.
type Draft struct {
	ID string `json:"id" doc:"Also that of its run, whose events tell of its progress."`
	Outcome
	Scripted  bool       `json:"scripted,omitempty"`
	Usage     runs.Usage `json:"usage"`
	StartedBy string     `json:"started_by"`
	CreatedAt time.Time  `json:"created_at"`
}

// Follow returns a request, once it is at rest or the patience is spent.
func Follow(ctx context.Context, service *runs.Service, ref runs.Ref, patience time.Duration) (*Draft, error) {
	run, err := service.Await(ctx, ref, patience, func(run *runs.Run) bool { return !run.Status.Active() || run.Workflow != Workflow })
	if fault.Is(err, "not_found") || (err == nil && run.Workflow != Workflow) {
		return nil, fault.New(fault.Validation, "not_found", "there is no request %q to the builder", ref.ID)
	} else if err != nil {
		return nil, err
	}
	draft := &Draft{ID: run.ID, Scripted: run.Scripted, Usage: run.Usage, StartedBy: run.StartedBy, CreatedAt: run.CreatedAt}
	switch run.Status {
	case runs.Completed:
		err = service.Open(ref).Decode(ctx, run.Output, &draft.Outcome)
	case runs.Failed:
		draft.Status, draft.Error = Failed, run.Error
	case runs.Cancelled:
		draft.Status, draft.Error = Failed, fault.New(fault.Fatal, "cancelled", "it was stopped by %s", run.StoppedBy)
	case runs.Queued, runs.Running:
		draft.Status = Running
	default:
		draft.Status = Paused
	}
	if draft.Status == Failed && run.Status != runs.Completed {
		err = draft.lookForReceipt(ctx, service, ref)
	}
	draft.Changes, draft.Findings = append([]mend.Edit{}, draft.Changes...), append(finding.List{}, draft.Findings...)
	return draft, err
}

// lookForReceipt tells of a draft that was saved just before its run was stopped.
func (d *Draft) lookForReceipt(ctx context.Context, service *runs.Service, ref runs.Ref) error {
	receipt, err := Shelf{service.Versions, ref, ""}.receipt(ctx)
	if receipt != nil {
		d.Outcome = Outcome{Status: Saved, Workflow: receipt.Workflow, Version: receipt.Version, Digest: receipt.Digest}
	}
	return err
}
