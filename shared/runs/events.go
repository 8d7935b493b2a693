package runs

import (
	"context"
	"fmt"
	"sync"
	"time"

	"agentforge/shared/store"
)

// The types of event.
const (
	ExecutionQueued    = "execution_queued"
	ExecutionStarted   = "execution_started"
	ExecutionRecovered = "execution_recovered"
	ExecutionPaused    = "execution_paused"
	ExecutionResumed   = "execution_resumed"
	ExecutionCompleted = "execution_completed"
	ExecutionFailed    = "execution_failed"
	ExecutionCancelled = "execution_cancelled"
	ExecutionRetried   = "execution_retried"
	WaitEscalated      = "wait_escalated"
	WaitReminded       = "wait_reminded"
	NotificationSent   = "notification_sent"
	NotificationFailed = "notification_failed"
	NodeStarted        = "node_started"
	NodeWaiting        = "node_waiting"
	NodeAnswered       = "node_answered"
	NodeCompleted      = "node_completed"
	NodeFailed         = "node_failed"
	CallStarted        = "call_started"
	CallFinished       = "call_finished"
	LimitRaised        = "limit_raised"
	BudgetAlert        = "budget_alert"
)

// The events of a run that waits for its key or a slot, gets them, or gives them up while a person decides.
const (
	ConcurrencyWaiting  = "concurrency_waiting"
	ConcurrencyAcquired = "concurrency_acquired"
	ConcurrencyReleased = "concurrency_released"
)

// Data is the details of an event. It holds no value of the run, so it stays small.
type Data map[string]any

// Event is something that happened in a run.
type Event struct {
	Seq   int       `json:"seq"`
	Type  string    `json:"type"`
	Node  string    `json:"node"`
	Scope Scope     `json:"scope,omitempty"`
	At    time.Time `json:"at"`
	Data  Data      `json:"data"`
}

func eventSort(seq int) string { return fmt.Sprintf("%s%010d", eventPrefix, seq) }

// Emit writes an event with the change that it reports. The step is empty if it is about the whole run.
func (c *Change) Emit(kind string, step StepID, data Data) {
	if data == nil {
		data = Data{}
	}
	if step.Visit > 0 {
		data["visit"] = step.Visit
	}
	c.LastEvent++
	c.tx.Overwrite(c.key(eventSort(c.LastEvent)), Event{c.LastEvent, kind, step.Node, step.Scope, c.Now, data})
}

// Events returns up to limit events after seq, and whether there are more. If
// there are none yet and the run is open, it waits up to patience for one.
func (s *Service) Events(ctx context.Context, ref Ref, after, limit int, patience time.Duration) ([]*Event, bool, error) {
	if _, err := s.Await(ctx, ref, patience, func(run *Run) bool { return run.LastEvent > after || run.Status.Ended() }); err != nil {
		return nil, false, err
	}
	query := store.Query{Partition: ref.key("").Partition, Prefix: eventPrefix, After: eventSort(after), Limit: limit}
	events, next, err := store.List[Event](ctx, s.Table, query)
	// On DynamoDB a query may see a part of a transaction. What follows a gap is left for the next request.
	for i, event := range events {
		if event.Seq != after+i+1 {
			return events[:i], i > 0, err
		}
	}
	return events, next != "", err
}

// Await returns the run once done is true of it, or as it is when patience runs out.
func (s *Service) Await(ctx context.Context, ref Ref, patience time.Duration, done func(*Run) bool) (*Run, error) {
	// Changes made by this process wake us at once; those of others are polled for.
	const poll = 250 * time.Millisecond
	changed, stop := s.watchers.watch(ref)
	defer stop()
	deadline := time.Now().Add(patience)
	for {
		run, err := s.Open(ref).Run(ctx)
		if err != nil || done(run) || time.Until(deadline) <= 0 {
			return run, err
		}
		select {
		case <-changed:
		case <-time.After(min(poll, time.Until(deadline))):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

type watchers struct {
	mutex sync.Mutex
	byRun map[Ref]map[chan struct{}]bool
}

func (w *watchers) watch(ref Ref) (changed chan struct{}, stop func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.byRun == nil {
		w.byRun = map[Ref]map[chan struct{}]bool{}
	}
	if w.byRun[ref] == nil {
		w.byRun[ref] = map[chan struct{}]bool{}
	}
	changed = make(chan struct{}, 1)
	w.byRun[ref][changed] = true
	return changed, func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		if delete(w.byRun[ref], changed); len(w.byRun[ref]) == 0 {
			delete(w.byRun, ref)
		}
	}
}

func (w *watchers) notify(ref Ref) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for changed := range w.byRun[ref] {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}
