package runs

import (
	"context"

	"agentforge/shared/fault"
)

// maxStalls is how many executions in a row may fail without progress before the run does.
const maxStalls = 3

// Dispatch asks for a new execution of a run.
type Dispatch struct {
	Ref
	// After is the epoch that the sender saw. It makes a duplicate or late message harmless.
	After int `json:"after"`
	// Died is set if that epoch's execution vanished, and Failure if it ended with an error.
	Died    bool   `json:"died,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// Dispatch raises the run's epoch, which fences the old execution, and starts a new one.
func (s *Service) Dispatch(ctx context.Context, message Dispatch) error {
	h := s.Open(message.Ref)
	err := h.Update(ctx, func(c *Change) error {
		if c.Epoch != message.After || !c.Status.Active() {
			return nil
		}
		if message.Failure != "" {
			if c.Stalls++; c.Stalls >= maxStalls {
				c.Fail(fault.New(fault.Fatal, "execution_failed", "%d executions in a row failed without progress: %s", maxStalls, message.Failure))
				return nil
			}
		}
		switch {
		case c.Epoch == 0:
			c.Emit(ExecutionStarted, "", nil)
		case message.Died || message.Failure != "":
			c.Emit(ExecutionRecovered, "", Data{"epoch": c.Epoch + 1, "failure": message.Failure})
		}
		c.Epoch, c.Worker, c.Status, c.touched = c.Epoch+1, s.Workers.Self(), Running, true
		return nil
	})
	if err != nil {
		return err
	}
	run, version, err := h.Load(ctx)
	if err != nil || run.Epoch != message.After+1 || run.Worker != s.Workers.Self() || !run.Status.Active() {
		return err
	}
	return s.Orchestrator.Start(ctx, run, version)
}

// Revive gives a run an execution if it should have one and has none.
func (s *Service) Revive(ctx context.Context, ref Ref) error {
	run, err := s.Open(ref).Run(ctx)
	if err != nil || !run.Status.Active() {
		return err
	}
	if run.Epoch > 0 {
		if running, err := s.Orchestrator.Running(ctx, run); running || err != nil {
			return err
		}
	}
	return s.Queue.Enqueue(ctx, Dispatch{Ref: ref, After: run.Epoch, Died: run.Epoch > 0})
}
