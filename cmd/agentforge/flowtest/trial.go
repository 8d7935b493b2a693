package flowtest

import (
	"cmp"
	"context"
	"errors"
	"time"

	"agentforge/functions/api/wire"
	"agentforge/shared/runs"
)

// patience is how long a run may be silent before we make sure that something still drives it.
const patience = 5 * time.Second

// trial is one run of a case.
type trial struct {
	run     string
	people  *people
	journal *journal
	// calm is the case's run without a crash, if this one is to have one.
	calm *outcome

	// These are the tap's. The store dies after crashAfter writes, unless that is 0.
	crashAfter, writes int
	abort              context.CancelCauseFunc
}

func (b *bench) newTrial(c *Case) *trial {
	return &trial{people: newPeople(c.People), journal: newJournal(b.subject.Config)}
}

// try takes a run as far as its people let it go, and reports whether it crashed on the way.
func (b *bench) try(ctx context.Context, t *trial, order wire.StartRun) (_ *runs.View, crashed bool, _ error) {
	living, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t.abort = abort
	b.tap.watch(t)
	run, err := b.api.Start(ctx, b.subject.Program.Name, order)
	if err != nil {
		return nil, false, err
	}
	t.run = run.ID
	if run, err = b.drive(living, t); !b.tap.disarm() {
		return run, false, err
	}
	if err := b.close(); err != nil {
		return nil, true, err
	}
	revived, abortAgain := context.WithCancelCause(ctx)
	defer abortAgain(nil)
	t.abort = abortAgain
	b.tap.watch(t)
	if err := b.open(ctx); err != nil {
		return nil, true, err
	}
	if err := b.resume(revived, t.run); err != nil {
		return nil, true, err
	}
	run, err = b.drive(revived, t)
	return run, true, err
}

// drive answers a run's waits until it ends, or nobody has an answer.
func (b *bench) drive(ctx context.Context, t *trial) (*runs.View, error) {
	for {
		run, err := b.api.Run(ctx, t.run, patience)
		switch {
		case err != nil || run.Status.Ended():
			return run, err
		case run.Status.Active():
			_, err = b.api.Revive(ctx, t.run)
		default:
			wait, reply := t.nextAnswer(run.Waiting)
			if wait == nil {
				return run, nil
			}
			err = b.give(ctx, t.run, *wait, reply)
		}
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
}

func (t *trial) nextAnswer(waits []runs.WaitView) (*runs.WaitView, answer) {
	for _, wait := range waits {
		if name, attempt, found := t.journal.cutOff(wait.StepID); found && wait.Reason == runs.ReasonOutcomeUnknown {
			return &wait, t.calm.settlement(wait.StepID, name, attempt)
		}
	}
	return t.people.next(waits)
}

// refusal returns the problem if an error says that the input or the scope starts no run.
func refusal(err error) *wire.Problem {
	if problem, ok := errors.AsType[*wire.Problem](err); ok && (problem.Code == "invalid_input" || problem.Code == "invalid_scope") {
		return problem
	}
	return nil
}
