package runs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/fault"
)

// Stopper is who stops a run, and why.
type Stopper struct {
	auditlog.Author
	Reason string
}

// Stop cancels a run for good. It returns once the calls in flight have been aborted, or have had a few seconds to be.
func (s *Service) Stop(ctx context.Context, ref Ref, by Stopper) error {
	if _, err := s.cancel(ctx, ref, by); err != nil {
		return err
	}
	return s.awaitQuiet(ctx, ref)
}

// StopAll stops a workflow's open runs, and returns them. If there is no time for all, it reports that there are more.
func (s *Service) StopAll(ctx context.Context, workspace, workflow string, by Stopper, patience time.Duration) (stopped []Ref, more bool, _ error) {
	if _, err := s.Versions.Head(ctx, workspace, workflow); err != nil {
		return nil, false, err
	}
	deadline := time.Now().Add(patience)
	for ref, err := range s.open(ctx, workspace, workflow) {
		var run *Run
		if err == nil {
			run, err = s.Open(ref).Run(ctx)
		}
		if err != nil || time.Now().After(deadline) {
			return stopped, true, err
		}
		if run.Workflow != workflow {
			continue
		}
		if cancelled, err := s.cancel(ctx, ref, by); cancelled {
			stopped = append(stopped, ref)
		} else if err != nil && !fault.Is(err, "run_ended") {
			return stopped, true, err
		}
	}
	return stopped, false, s.awaitQuiet(ctx, stopped...)
}

// cancel reports whether it was this call that stopped the run.
func (s *Service) cancel(ctx context.Context, ref Ref, by Stopper) (bool, error) {
	var run *Run
	by.Reason = s.Open(ref).screenRemark(ctx, by.Reason)
	err := s.Open(ref).Update(ctx, func(c *Change) error {
		if run = nil; c.Status == Cancelled {
			return nil
		}
		if c.Status.Ended() {
			return fault.New(fault.Validation, "run_ended", "the run has %s, so there is nothing to stop", c.Status)
		}
		run = c.Run
		c.end(Cancelled, ExecutionCancelled, StepID{}, Data{"actor": by.Actor, "via": by.Via, "reason": by.Reason})
		c.StoppedBy = by.Actor
		c.log(by.Author, "run.stopped", auditlog.Details{})
		return nil
	})
	if err != nil || run == nil {
		return false, err
	}
	// The store has stopped the run. An execution that outlives this can start nothing.
	if run.Epoch > 0 {
		if err := s.Orchestrator.Stop(ctx, run); err != nil {
			slog.WarnContext(ctx, "an execution could not be stopped", "run", run.ID, "error", err)
		}
	}
	return true, nil
}

// awaitQuiet covers the moment between a call's intent, which the stop can no longer refuse, and its request.
func (s *Service) awaitQuiet(ctx context.Context, refs ...Ref) (failure error) {
	deadline := time.Now().Add(3 * time.Second)
	for _, ref := range refs {
		if time.Now().Before(deadline) {
			_, err := s.Await(ctx, ref, time.Until(deadline), func(run *Run) bool { return len(run.Budget.Holds) == 0 })
			failure = errors.Join(failure, err)
		}
	}
	return failure
}
