package runs

import (
	"context"
	"slices"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/graph"
	"agentforge/shared/store"
)

// Change is one transaction on a run. It always rewrites the run's record,
// which is what numbers events without gaps and fences stale writers.
type Change struct {
	*Run
	Now time.Time

	handle *Handle
	tx     *store.Tx
	saved  []*Step
	// touched asks for the run's record to be written even if nothing else is.
	touched bool
	// resumedBy goes into the event, if this change lets the run go on.
	resumedBy Event
}

// Update applies change as store.Session.Update does: it may be run more than once.
func (h *Handle) Update(ctx context.Context, change func(*Change) error) error {
	lock := h.service.locks.of(h.Ref)
	lock.Lock()
	defer lock.Unlock()
	wrote := false
	var failed *Run
	err := h.session.Update(ctx, func(tx *store.Tx) error {
		run, err := h.Run(ctx)
		if err != nil {
			return err
		}
		c, before := &Change{Run: run, Now: h.service.Now(), handle: h, tx: tx}, run.Status
		if err := change(c); err != nil {
			return err
		}
		if wrote = c.touched || !tx.Empty() || len(c.saved) > 0; !wrote {
			return nil
		}
		if err := c.deriveStatus(ctx); err != nil {
			return err
		}
		c.commit(before)
		if failed = nil; c.Status == Failed && before != Failed {
			failed = c.Run
		}
		return nil
	})
	if wrote && err == nil {
		h.service.watchers.notify(h.Ref)
		if failed != nil && h.service.OnFailed != nil {
			h.service.OnFailed(failed)
		}
	}
	return err
}

// Save writes a step with the change. It may be altered until the change ends.
func (c *Change) Save(step *Step) {
	if !slices.Contains(c.saved, step) {
		c.saved = append(c.saved, step)
	}
}

func (c *Change) commit(before Status) {
	for _, step := range c.saved {
		c.tx.Put(c.key(stepPrefix+step.String()), step)
	}
	c.tx.Put(c.key(runSort), c.Run)
	if c.Status != before {
		c.index(before)
	}
}

// Complete ends the run with its output.
func (c *Change) Complete(output store.Value) {
	c.Status, c.Output, c.EndedAt = Completed, output, c.Now
	c.Emit(ExecutionCompleted, "", Data{"usage": c.Usage})
}

// Fail ends the run. That cancels its other steps and withdraws their waits, since all of them need an open run.
func (c *Change) Fail(failure *fault.Error) {
	data := Data{"error": failure, "usage": c.Usage}
	if len(c.Waiting) > 0 {
		data["withdrawn"] = c.Waiting
	}
	c.Status, c.Error, c.EndedAt, c.Waiting = Failed, failure, c.Now, nil
	c.Emit(ExecutionFailed, failure.Node, data)
}

// deriveStatus moves the run between running and waiting.
func (c *Change) deriveStatus(ctx context.Context) error {
	if c.Status.Ended() || c.Status == Queued || len(c.saved) == 0 {
		return nil
	}
	blocked, err := c.blocked(ctx)
	if err != nil {
		return err
	}
	status := Running
	if blocked {
		if status = Paused; slices.ContainsFunc(c.Waiting, func(w WaitHead) bool { return w.Reason == ReasonApproval }) {
			status = WaitingForApproval
		}
	}
	switch {
	case status != c.Status && blocked:
		c.Emit(ExecutionPaused, c.Waiting[0].Node, Data{"status": status, "waiting": c.Waiting})
	case status != c.Status:
		c.Emit(ExecutionResumed, c.resumedBy.Node, c.resumedBy.Data)
	}
	c.Status = status
	return nil
}

// blocked reports whether every branch that is not at its end waits for a person.
func (c *Change) blocked(ctx context.Context) (bool, error) {
	goesOn := func(step *Step) bool { return step.Status == StepRunning || step.Status == StepReady }
	if len(c.Waiting) == 0 || slices.ContainsFunc(c.saved, goesOn) {
		return false, nil
	}
	version, err := c.handle.service.Versions.Load(ctx, c.Workspace, c.Workflow, c.Version)
	if err != nil {
		return false, err
	}
	steps, err := c.handle.steps(ctx)
	if err != nil {
		return false, err
	}
	for _, step := range c.saved {
		steps[step.StepID] = step
	}
	return !slices.ContainsFunc(trace(version.Plan, steps), func(visit graph.Visit) bool {
		step := steps[StepID{visit.Node.ID, visit.Number}]
		return !visit.Skipped && (step == nil || goesOn(step))
	}), nil
}

func trace(plan graph.Block, steps map[StepID]*Step) []graph.Visit {
	return graph.Trace(plan, func(node *graph.Node, visit int) (string, bool) {
		step := steps[StepID{node.ID, visit}]
		if !step.Finished() {
			return "", false
		}
		// A port that is not wired ends the run there; what follows was not skipped.
		return step.Port, step.Port == "" || node.Wired(step.Port)
	})
}
