package runs

import (
	"context"

	"agentforge/shared/store"
)

// line is who has a key, or how many have a slot, and who waits. Those are linked through their own
// records, so a line of any length is a small item, and each change touches only a few. Every change
// rewrites it on condition of its revision, which is what orders the runs. It is never deleted,
// since its revisions would start again, and a stale writer could then pass that condition.
type line struct {
	// Holder is the run that has the key, and Held counts those that have a slot.
	Holder string `json:"holder,omitempty"`
	Held   int    `json:"held,omitempty"`
	// Returning is served before Fresh.
	Returning chain `json:"returning,omitzero"`
	Fresh     chain `json:"fresh,omitzero"`
}

type chain struct {
	First string `json:"first"`
	Last  string `json:"last"`
}

func (l *line) chainOf(run *Run) *chain {
	if run.Turn.Returning {
		return &l.Returning
	}
	return &l.Fresh
}

func (l *line) next() string {
	if l.Returning.First != "" {
		return l.Returning.First
	}
	return l.Fresh.First
}

const lineSort, holderPrefix = "line", "holder#"

func keyLine(run *Run) store.Key {
	return store.Key{Partition: store.Partition(run.Workspace, "_concurrency", run.Workflow, run.Turn.Key), Sort: lineSort}
}

// slotItem names the line for a workflow's slots, or the entry of a run that has one.
func slotItem(run *Run, sort string) store.Key {
	return store.Key{Partition: store.Partition(run.Workspace, "_concurrency", run.Workflow), Sort: sort}
}

// join puts a run at the end of its first line, from which it may move on at once.
func (ls *lines) join(ctx context.Context, run *Run) error {
	if run.Turn.Key == "" {
		return ls.awaitSlot(ctx, run)
	}
	line, err := ls.ofKey(ctx, run)
	if err != nil {
		return err
	}
	if run.Turn.Returning && line.Holder != "" {
		if err := ls.reclaimKey(ctx, line); err != nil {
			return err
		}
	}
	run.Turn.Stage = AwaitsKey
	if err := ls.link(ctx, line, run, line.chainOf(run).Last, ""); err != nil {
		return err
	}
	return ls.passKey(ctx, line)
}

// reclaimKey takes the key from a run that has yet to get a slot, since one that returns goes ahead of it.
func (ls *lines) reclaimKey(ctx context.Context, line *line) error {
	holder, err := ls.run(ctx, line.Holder)
	if err != nil || holder.Turn.Stage != AwaitsSlot || holder.Turn.Returning {
		return err
	}
	slots, err := ls.ofSlots(ctx, holder)
	if err == nil {
		err = ls.unlink(ctx, slots, holder)
	}
	if err != nil {
		return err
	}
	line.Holder, holder.Turn.Stage = "", AwaitsKey
	return ls.link(ctx, line, holder, "", line.Fresh.First)
}

// passKey gives a free key to the next run.
func (ls *lines) passKey(ctx context.Context, line *line) error {
	if line.Holder != "" || line.next() == "" {
		return nil
	}
	next, err := ls.run(ctx, line.next())
	if err == nil {
		err = ls.unlink(ctx, line, next)
	}
	if err != nil {
		return err
	}
	line.Holder = next.ID
	return ls.awaitSlot(ctx, next)
}

func (ls *lines) awaitSlot(ctx context.Context, run *Run) error {
	if run.Turn.Limit == 0 {
		run.Turn.Stage = HasTurn
		return nil
	}
	slots, err := ls.ofSlots(ctx, run)
	if err != nil {
		return err
	}
	run.Turn.Stage = AwaitsSlot
	if err := ls.link(ctx, slots, run, slots.chainOf(run).Last, ""); err != nil {
		return err
	}
	return ls.passSlots(ctx, slots)
}

// passSlots gives slots to the runs at the front, each by the limit of its own version. None is passed over.
func (ls *lines) passSlots(ctx context.Context, slots *line) error {
	// Each run takes six writes of the transaction.
	const mostAtOnce = 5
	for slots.next() != "" {
		next, err := ls.run(ctx, slots.next())
		if err != nil || slots.Held >= next.Turn.Limit {
			return err
		}
		if ls.unfinished = ls.passed == mostAtOnce; ls.unfinished {
			return nil
		}
		if err := ls.unlink(ctx, slots, next); err != nil {
			return err
		}
		next.Turn.Stage, slots.Held, ls.passed = HasTurn, slots.Held+1, ls.passed+1
	}
	return nil
}

// leave gives up all that a run has or waits for, and passes it on.
func (ls *lines) leave(ctx context.Context, run *Run) (err error) {
	var keyed, slots *line
	stage := run.Turn.Stage
	if run.Turn.Key != "" {
		keyed, err = ls.ofKey(ctx, run)
	}
	if err == nil && run.Turn.Limit > 0 && stage != AwaitsKey {
		slots, err = ls.ofSlots(ctx, run)
	}
	switch {
	case err != nil:
	case stage == AwaitsKey:
		err = ls.unlink(ctx, keyed, run)
	case stage == AwaitsSlot:
		err = ls.unlink(ctx, slots, run)
	case slots != nil:
		slots.Held--
	}
	if run.Turn.Stage, run.Turn.Returning = "", false; err == nil && keyed != nil && stage != AwaitsKey {
		keyed.Holder = ""
		err = ls.passKey(ctx, keyed)
	}
	if err != nil || slots == nil {
		return err
	}
	return ls.passSlots(ctx, slots)
}

// link puts a run between two neighbours, of which "" is an end of its chain.
func (ls *lines) link(ctx context.Context, line *line, run *Run, ahead, behind string) error {
	if err := ls.connect(ctx, line.chainOf(run), ahead, run.ID); err != nil {
		return err
	}
	return ls.connect(ctx, line.chainOf(run), run.ID, behind)
}

func (ls *lines) unlink(ctx context.Context, line *line, run *Run) error {
	ahead, behind := run.Turn.Ahead, run.Turn.Behind
	run.Turn.Ahead, run.Turn.Behind = "", ""
	return ls.connect(ctx, line.chainOf(run), ahead, behind)
}

func (ls *lines) connect(ctx context.Context, chain *chain, ahead, behind string) error {
	if ahead == "" {
		chain.First = behind
	} else if run, err := ls.run(ctx, ahead); err != nil {
		return err
	} else {
		run.Turn.Behind = behind
	}
	if behind == "" {
		chain.Last = ahead
	} else if run, err := ls.run(ctx, behind); err != nil {
		return err
	} else {
		run.Turn.Ahead = ahead
	}
	return nil
}
