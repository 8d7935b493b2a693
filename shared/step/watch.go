package step

import (
	"context"
	"time"

	"agentforge/shared/runs"
)

// watch aborts a call in flight when that is right, until done ends. Invocation ends with
// the execution or the process. On AWS nothing reaches into a Lambda, so a stop is polled for.
func (s *Step) watch(invocation, done context.Context, ref runs.Ref, call Call, abandon func()) {
	const every, grace = time.Second, 5 * time.Second
	ticks := time.NewTicker(every)
	defer ticks.Stop()
	for ended := invocation.Done(); ; {
		orphaned := false
		select {
		case <-done.Done():
			return
		case <-ticks.C:
		case <-ended:
			orphaned, ended = true, nil
		}
		run, err := s.env.Runs.Open(ref).Run(done)
		switch {
		case err == nil && run.Status == runs.Cancelled:
			abandon()
		case !orphaned || call.Writes:
			// Short of a stop, a write is seen through, or its outcome would be unknown.
		case call.Quote == nil || err != nil || run.Status.Ended():
			abandon()
		case run.Epoch == s.epoch:
			// A reply that is being paid for gets a moment; if a newer execution waits for it, all the time it needs.
			time.AfterFunc(grace, abandon)
		}
	}
}
