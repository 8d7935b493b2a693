package embedded

import (
	"context"
	"fmt"
	"slices"
	"time"

	"agentforge/shared/runs"
)

// Without dev, a process drives only the runs that it is asked about, and ends with them. So it does not start the
// run that comes after its own: each process watches its own runs in line, and picks up abandoned ones ahead of them.

// lookAheadEvery is how often a run in line makes sure that something drives those that it waits for.
const lookAheadEvery = time.Second

// turns is the engine's part in that. The engine's mutex guards it.
type turns struct {
	// drivesAll is set once the process looks after every run.
	drivesAll bool
	// watched goes by epoch too, since a run that comes back in line may find its last watch still ending.
	watched map[runs.Dispatch]bool
	// adopted has the runs that were picked up, and passedOn those whose turn came by a change of this process.
	adopted, passedOn []runs.Ref
}

func (e *engine) driveAll() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.drivesAll = true
}

// watch follows a dispatch, which does nothing for a run in line.
func (e *engine) watch(message runs.Dispatch) {
	ref := message.Ref
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.drivesAll || e.watched[message] {
		return
	}
	e.watched[message] = true
	e.spawn(func() {
		run, err := e.awaitTurn(e.lifetime, ref)
		e.mutex.Lock()
		delete(e.watched, message)
		e.mutex.Unlock()
		if err != nil && e.lifetime.Err() == nil {
			e.onTrouble(fmt.Errorf("run %s cannot go on for now: %w", ref.ID, err))
		} else if err == nil && run.Status == runs.Queued && run.Turn != nil {
			e.deliver(runs.Dispatch{Ref: ref, After: run.Epoch})
		}
	})
}

func (e *engine) awaitTurn(ctx context.Context, ref runs.Ref) (*runs.Run, error) {
	for patience := time.Duration(0); ; patience = lookAheadEvery {
		run, err := e.runs.Await(ctx, ref, patience, func(run *runs.Run) bool { return !run.InLine() })
		if err != nil || !run.InLine() {
			return run, err
		}
		if err := e.lookAhead(ctx, run); err != nil {
			return nil, err
		}
	}
}

// lookAhead picks up one of the runs that keep a run waiting, if its process is gone.
func (e *engine) lookAhead(ctx context.Context, run *runs.Run) error {
	const mostExamined = 1000
	holders, err := e.runs.Holders(ctx, run, mostExamined)
	if len(holders) == 1 && holders[0].InLine() && err == nil {
		holders, err = e.runs.Holders(ctx, holders[0], mostExamined)
	}
	for _, holder := range holders {
		switch {
		case !holder.DueAt.IsZero() && !holder.DueAt.After(e.runs.Now()):
			e.adopt(holder.Ref)
			return e.runs.Alarms.Set(ctx, holder.Ref, 0)
		case e.isAbandoned(holder):
			e.onNews(fmt.Sprintf("Run %s is ahead in the queue and its process is gone, so this one carries it on.", holder.ID))
			e.adopt(holder.Ref)
			return e.runs.Dispatch(ctx, runs.Dispatch{Ref: holder.Ref, After: holder.Epoch, Died: holder.Status == runs.Running})
		}
	}
	return err
}

func (e *engine) isAbandoned(run *runs.Run) bool {
	return run.Status.Active() && !run.InLine() && !e.runs.Workers.Alive(run.Worker)
}

func (e *engine) adopt(ref runs.Ref) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !slices.Contains(e.adopted, ref) {
		e.adopted = append(e.adopted, ref)
	}
}

// seeThrough comes before the process ends. It lets the runs that were picked up come to rest, and names those that nobody will start.
func (e *engine) seeThrough(ctx context.Context) {
	e.mutex.Lock()
	adopted := e.adopted
	e.mutex.Unlock()
	elsewhere := func(run *runs.Run) bool { return run.Status != runs.Running || run.Worker != e.runs.Workers.Self() }
	for _, ref := range adopted {
		if _, err := e.runs.Await(ctx, ref, 24*time.Hour, elsewhere); err != nil && ctx.Err() == nil {
			e.onTrouble(err)
		}
	}
	e.mutex.Lock()
	passedOn := e.passedOn
	e.mutex.Unlock()
	for _, ref := range passedOn {
		if run, err := e.runs.Open(ref).Run(e.lifetime); err == nil && e.isAbandoned(run) {
			e.onNews(fmt.Sprintf("Run %s is next in the queue, and its process is gone. To start it: agentforge runs resume %[1]s", ref.ID))
		}
	}
}
