package runs

import (
	"context"
	"slices"
	"strings"
	"time"

	"agentforge/shared/fault"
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
	months  map[store.Key]*openMonth
	// announce is the event of a change of status, which comes after the change's others.
	announce, resumedBy announcement
	// final is set if the run had ended before, so that its last event stays its last.
	final bool
}

type announcement struct {
	kind string
	step StepID
	data Data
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
		before, workers := run.Status, h.service.Workers
		c := &Change{Run: run, Now: h.service.Now(), handle: h, tx: tx, months: map[store.Key]*openMonth{}, final: before.Ended()}
		c.Budget.Advance(c.Now, before == Running && workers.Alive(run.Worker))
		if err := change(c); err != nil {
			return err
		}
		if wrote = c.touched || !tx.Empty() || len(c.saved) > 0 || c.Status != before; !wrote {
			return nil
		}
		if err := c.deriveStatus(ctx); err != nil {
			return err
		}
		if !c.Status.Active() {
			if err := c.returnSlices(ctx); err != nil {
				return err
			}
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
	for key, month := range c.months {
		if month.changed {
			c.tx.Put(key, month.Month)
		}
	}
	if c.announce.kind != "" {
		c.Emit(c.announce.kind, c.announce.step, c.announce.data)
	}
	c.tx.Put(c.key(runSort), c.Run)
	if c.Status != before {
		c.index(before)
	}
}

// Complete ends the run with its output.
func (c *Change) Complete(output store.Value) {
	c.Status, c.Output, c.EndedAt = Completed, output, c.Now
	c.Budget.Abandon("")
	c.announce = announcement{ExecutionCompleted, StepID{}, Data{"usage": c.Usage}}
}

// Fail ends the run. That cancels its other steps and withdraws their waits, since all of them need an open run.
func (c *Change) Fail(failure *fault.Error) {
	data := Data{"error": failure, "usage": c.Usage}
	if len(c.Waiting) > 0 {
		data["withdrawn"] = c.Waiting
	}
	c.Status, c.Error, c.EndedAt, c.Waiting = Failed, failure, c.Now, nil
	c.Budget.Abandon("")
	c.announce = announcement{ExecutionFailed, StepID{Node: failure.Node}, data}
}

// Abort fails a map or a subflow for one of its items. That stops the others, and withdraws their waits, which it returns.
func (c *Change) Abort(step *Step, failure *fault.Error) (withdrawn []WaitHead) {
	step.Error = failure
	c.Save(step)
	c.Waiting = slices.DeleteFunc(c.Waiting, func(wait WaitHead) bool {
		inside := strings.HasPrefix(wait.ID, step.Prefix())
		if inside {
			withdrawn = append(withdrawn, wait)
		}
		return inside
	})
	return withdrawn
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
		c.announce = announcement{ExecutionPaused, c.Waiting[0].StepID, Data{"status": status, "waiting": c.Waiting}}
	case status != c.Status:
		c.announce = announcement{ExecutionResumed, c.resumedBy.step, c.resumedBy.data}
	}
	c.Status = status
	return nil
}
