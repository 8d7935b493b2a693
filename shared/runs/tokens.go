package runs

import (
	"context"
	"errors"
)

// Park stores the token of a step that waits, or wakes it at once if it was
// answered in the meantime. One conditional write settles that race.
func (s *Service) Park(ctx context.Context, h *Handle, id StepID, epoch int, token string) error {
	parked := false
	err := h.UpdateStep(ctx, id, func(step *Step) bool {
		parked = step.Status == StepWaiting && step.TokenEpoch <= epoch
		step.Token, step.TokenEpoch = token, epoch
		return parked
	})
	if err != nil || parked {
		return err
	}
	if err := s.Orchestrator.Wake(ctx, token); !errors.Is(err, ErrTokenClosed) {
		return err
	}
	return nil
}

// wake gets a step that was just answered going again. It may be nil.
func (s *Service) wake(ctx context.Context, run *Run, step *Step) error {
	if step == nil {
		return nil
	}
	if run.InLine() {
		// The execution that waited is fenced, so waking it ends it. Left parked, it would stay open for a year.
		if step.Token != "" {
			if err := s.Orchestrator.Wake(ctx, step.Token); err != nil && !errors.Is(err, ErrTokenClosed) {
				return err
			}
		}
	} else if step.Token != "" && step.TokenEpoch == run.Epoch {
		if err := s.Orchestrator.Wake(ctx, step.Token); !errors.Is(err, ErrTokenClosed) {
			return err
		}
	} else if run.Worker == s.Workers.Self() {
		// An execution that has yet to park the step will find the answer by itself.
		if execution, err := s.Orchestrator.Inspect(ctx, run); execution.Alive || err != nil {
			return err
		}
	}
	return s.Queue.Enqueue(ctx, Dispatch{Ref: run.Ref, After: run.Epoch})
}
