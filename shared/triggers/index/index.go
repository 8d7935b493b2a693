// Package index keeps what must be found of the active versions' triggers without reading every
// workflow: which schedules are due, and who listens to which queue. It also has each trigger's last failure.
package index

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"agentforge/shared/nodes"
	"agentforge/shared/store"
)

const (
	activePrefix  = "active#"
	duePrefix     = "due#"
	queuePrefix   = "queue#"
	failurePrefix = "failure#"
)

// Index is a workspace's.
type Index struct {
	Table     store.Table
	Workspace string
}

// No workflow's name starts with _, so a role's pattern for this partition matches no other.
func (x Index) key(sort string) store.Key {
	return store.Key{Partition: store.Partition(x.Workspace, "_triggers"), Sort: sort}
}

func (x Index) query(prefix string) store.Query {
	return store.Query{Partition: x.key("").Partition, Prefix: prefix}
}

// Active is the state of an active version's triggers. Its revision guards the entries that point to it.
type Active struct {
	Version int `json:"version"`
	// Ticks has the first tick of each schedule that has not been fired, by the trigger's name.
	Ticks  map[string]Tick `json:"ticks,omitempty"`
	Queues []string        `json:"queues,omitempty"`
}

// Tick is a schedule's next firing.
type Tick struct {
	Schedule string    `json:"schedule"`
	At       time.Time `json:"at"`
}

// Listener is an active workflow with an sqs trigger. Queue is "" for one that names none.
type Listener struct {
	Workflow   string `json:"workflow"`
	Queue      string `json:"queue,omitempty"`
	ConfigPath string `json:"config_path,omitempty"`
}

// Version is what a workflow's triggers are switched to. Number 0 is none.
type Version struct {
	nodes.Starting
	Number     int
	ConfigPath string
}

// Active returns the state of a workflow's triggers, which is empty if it never had any.
func (x Index) Active(ctx context.Context, session *store.Session, workflow string) (Active, error) {
	found, err := store.Read[Active](ctx, session, x.key(activePrefix+workflow))
	if found == nil {
		return Active{}, err
	}
	return *found, nil
}

// Switch replaces a workflow's triggers, in the transaction that activates or deactivates it.
func (x Index) Switch(ctx context.Context, tx *store.Tx, workflow string, to Version, now time.Time) error {
	before, err := x.Active(ctx, tx.Session(), workflow)
	if err != nil || (before.Version == 0 && len(to.Triggers) == 0) {
		return err
	}
	after := Active{Version: to.Number, Ticks: map[string]Tick{}}
	for _, trigger := range to.Named(nodes.ScheduleTrigger) {
		// A schedule that stays the same keeps its place, so a tick that is due is not lost.
		tick := before.Ticks[trigger.Name]
		if tick.Schedule != trigger.Schedule.String() {
			times, err := trigger.Schedule.Timetable()
			if err != nil {
				return err
			}
			tick = Tick{trigger.Schedule.String(), times.Next(now)}
		}
		after.Ticks[trigger.Name] = tick
	}
	for _, trigger := range to.Named(nodes.SQSTrigger) {
		if queue := trigger.SQS.Queue; !slices.Contains(after.Queues, queue) {
			after.Queues = append(after.Queues, queue)
			tx.Overwrite(x.key(queuePrefix+queue+"#"+workflow), Listener{workflow, queue, to.ConfigPath})
		}
	}
	for _, queue := range before.Queues {
		if !slices.Contains(after.Queues, queue) {
			tx.Delete(x.key(queuePrefix + queue + "#" + workflow))
		}
	}
	x.put(tx, workflow, before.earliest(), after)
	return nil
}

// Advance moves a schedule on from a tick to the next, unless someone else has, or it is gone.
func (x Index) Advance(ctx context.Context, workflow, trigger string, from Tick, to time.Time) error {
	session := store.NewSession(x.Table)
	return session.Update(ctx, func(tx *store.Tx) error {
		active, err := x.Active(ctx, session, workflow)
		if tick := active.Ticks[trigger]; err != nil || tick.Schedule != from.Schedule || !tick.At.Before(to) {
			return err
		}
		wasDue := active.earliest()
		active.Ticks[trigger] = Tick{from.Schedule, to}
		x.put(tx, workflow, wasDue, active)
		return nil
	})
}

func (a Active) earliest() (earliest time.Time) {
	for _, tick := range a.Ticks {
		if earliest.IsZero() || tick.At.Before(earliest) {
			earliest = tick.At
		}
	}
	return earliest
}

func dueSort(at time.Time, workflow string) string {
	return duePrefix + at.UTC().Format(time.RFC3339) + "#" + workflow
}

func (x Index) put(tx *store.Tx, workflow string, wasDue time.Time, active Active) {
	tx.Put(x.key(activePrefix+workflow), active)
	if due := active.earliest(); !due.Equal(wasDue) {
		if !wasDue.IsZero() {
			tx.Delete(x.key(dueSort(wasDue, workflow)))
		}
		if !due.IsZero() {
			tx.Overwrite(x.key(dueSort(due, workflow)), struct{}{})
		}
	}
}

// Due yields the workflows that have a tick by the given time, the earliest first.
func (x Index) Due(ctx context.Context, by time.Time) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		query := x.query(duePrefix)
		query.Limit = 25
		for entry, err := range store.Items(ctx, x.Table, query) {
			if entry.Sort > dueSort(by, "~") || !yield(entry.Sort[strings.LastIndex(entry.Sort, "#")+1:], err) {
				return
			}
		}
	}
}

// Listeners lists the active workflows' sqs triggers.
func (x Index) Listeners(ctx context.Context) ([]*Listener, error) {
	listeners, _, err := store.List[Listener](ctx, x.Table, x.query(queuePrefix))
	return listeners, err
}
