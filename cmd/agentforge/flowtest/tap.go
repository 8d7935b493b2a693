package flowtest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"agentforge/shared/runs"
	"agentforge/shared/store"
)

var errCrashed = errors.New("the process is dead")

// tap sees every write of a bench. It passes on the calls among them, and can make the store die.
type tap struct {
	clock *clock

	mutex sync.Mutex
	// past holds the earlier runs, whose notices may still be written.
	past  []string
	trial *trial
	dead  bool
}

// watch attends to a trial from now on. If it is to crash, its run must not have been stored yet.
func (t *tap) watch(trial *trial) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.trial != nil && t.trial != trial {
		t.past = append(t.past, t.trial.run)
	}
	t.trial, t.dead = trial, false
}

// disarm reports whether the store has died. If not, it no longer will.
func (t *tap) disarm() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.trial.crashAfter = 0
	return t.dead
}

func (t *tap) trouble(err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.trial != nil && !t.dead {
		t.trial.abort(err)
	}
}

func (t *tap) transact(ctx context.Context, table store.Table, writes []store.Write) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	watched := t.trial != nil && !slices.ContainsFunc(writes, func(write store.Write) bool {
		return slices.ContainsFunc(t.past, func(run string) bool { return strings.Contains(write.Partition, run) })
	})
	if watched && !t.dead && t.trial.crashAfter > 0 && t.trial.writes == t.trial.crashAfter {
		t.dead = true
		t.trial.journal.crash()
		t.trial.abort(errCrashed)
	}
	if t.dead {
		return errCrashed
	}
	// A write that is given up half way may still be made, unseen.
	if err := table.Transact(context.WithoutCancel(ctx), writes); err != nil || !watched {
		return err
	}
	t.trial.writes++
	for _, write := range writes {
		if write.Delete || !runs.IsCall(write.Key) {
			continue
		}
		call, err := store.Decode[runs.Call](write.Item)
		if err != nil {
			return err
		}
		// A retry finds its back-off over.
		if t.trial.journal.note(call); !call.NotBefore.IsZero() {
			t.clock.skipTo(call.NotBefore)
		}
	}
	return nil
}

type tappedTable struct {
	store.Table
	tap *tap
}

// Transact holds a refused writer until its runtime is closed. It would else pause to try again, and hold that up.
func (t tappedTable) Transact(ctx context.Context, writes []store.Write) error {
	err := t.tap.transact(ctx, t.Table, writes)
	if errors.Is(err, errCrashed) && ctx.Done() != nil {
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond):
		}
	}
	return err
}
