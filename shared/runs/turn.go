package runs

import (
	"context"
	"strings"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
)

// Stage is how far a run has come towards its turn. It takes its key first, so that waiting for that blocks no slot.
type Stage string

// The stages. A run that has none neither holds anything nor waits for it.
const (
	AwaitsKey  Stage = "key"
	AwaitsSlot Stage = "slot"
	HasTurn    Stage = "held"
)

// DropActor is who has cancelled a run whose key was taken.
const DropActor = "agentforge:concurrency"

// Turn is a run's part in its workflow's rules on concurrency. A run to which none applies has none.
type Turn struct {
	// Key is a hash, since the value may be one that a guardrail keeps out of the store. KeyPath is where it was found.
	Key           string `json:"key,omitempty"`
	KeyPath       string `json:"key_path,omitempty"`
	Limit         int    `json:"limit,omitempty"`
	ReleaseOnWait bool   `json:"release_on_wait,omitempty"`

	Stage Stage `json:"stage,omitempty"`
	// Returning is set from the answer to a run that had let go until it runs again.
	Returning bool `json:"returning,omitempty"`
	// Ahead and Behind are its neighbours in the line where it waits.
	Ahead  string `json:"ahead,omitempty"`
	Behind string `json:"behind,omitempty"`
	// LookAt is set while it keeps its turn only for calls in flight, and says when to see if they still are.
	LookAt time.Time `json:"look_at,omitzero"`
}

// InLine reports whether the run waits for its key or for a slot.
func (r *Run) InLine() bool {
	return r.Turn != nil && (r.Turn.Stage == AwaitsKey || r.Turn.Stage == AwaitsSlot)
}

func (t *Turn) isDue(now time.Time) bool {
	return t != nil && !t.LookAt.IsZero() && !now.Before(t.LookAt)
}

// turnFor must be given the order as it was sent. A fork has only the stored input, so it keeps the key of its origin.
func turnFor(order Order, rules nodes.Concurrency) *Turn {
	turn, path := &Turn{Limit: rules.MaxConcurrentRuns, ReleaseOnWait: rules.Exclusion.ReleaseOnWait}, rules.Exclusion.Key
	if origin := order.originTurn; origin != nil && origin.Key != "" && origin.KeyPath == path.String() {
		turn.Key, turn.KeyPath = origin.Key, origin.KeyPath
	} else if value, found := path.Find(order.Input, order.Context); found {
		turn.Key, turn.KeyPath = jsonvalue.Hash([]string{order.Workspace, order.Workflow, value}), path.String()
	}
	if turn.Key == "" && turn.Limit == 0 {
		return nil
	}
	return turn
}

// enter applies the rules to a new run.
func (c *Change) enter(ctx context.Context, admitted admission) error {
	if admitted.turn == nil {
		return nil
	}
	c.Turn = new(*admitted.turn)
	if c.Turn.Key != "" && admitted.Exclusion.Drops() {
		line, err := c.lines().ofKey(ctx, c.Run)
		if err != nil {
			return err
		}
		if line.Holder != "" {
			c.drop(line.Holder)
			return nil
		}
	}
	return c.mindTurn(ctx, "")
}

func (c *Change) drop(holder string) {
	c.StoppedBy = DropActor
	c.Error = fault.New(fault.Resource, "concurrency_conflict", "the run %s has the same %s, and on_conflict is drop", holder, c.Turn.KeyPath)
	c.end(Cancelled, ExecutionCancelled, StepID{}, Data{"actor": DropActor, "reason": c.Error.Message, "holder": holder, "error": c.Error})
}

// mindTurn follows every change of a run, so that what it holds fits its status however that came about.
func (c *Change) mindTurn(ctx context.Context, before Status) error {
	if c.Turn == nil {
		return nil
	}
	if err := c.moveTurn(ctx, before); err != nil || c.open == nil {
		return err
	}
	return c.open.commit(ctx)
}

func (c *Change) moveTurn(ctx context.Context, before Status) (err error) {
	turn := c.Turn
	needed := c.Status.Active() || (!c.Status.Ended() && !turn.ReleaseOnWait)
	switch {
	case needed && turn.Stage == "":
		return c.joinLine(ctx, before)
	case needed || turn.Stage == "":
		turn.LookAt = time.Time{}
		return nil
	case turn.Stage == HasTurn:
		if turn.LookAt, err = c.nextLook(ctx); err != nil || !turn.LookAt.IsZero() {
			return err
		}
	}
	if !c.Status.Ended() {
		c.Emit(ConcurrencyReleased, StepID{}, nil)
	}
	return c.lines().leave(ctx, c.Run)
}

func (c *Change) joinLine(ctx context.Context, before Status) error {
	c.Turn.Returning = before == WaitingForApproval || before == Paused
	if err := c.lines().join(ctx, c.Run); err != nil {
		return err
	}
	// A process that finds the run in its way picks it up, unless this names one that lives.
	if c.Status == Queued || c.InLine() {
		c.Worker = c.handle.service.Workers.Self()
	}
	if !c.InLine() {
		if c.Turn.Returning {
			c.Emit(ConcurrencyAcquired, StepID{}, nil)
		}
		c.Turn.Returning = false
		return nil
	}
	// The execution that waited would go on as soon as it saw the answer, so it is fenced.
	if c.Turn.Returning {
		c.Epoch++
	}
	c.Status, c.announce = Queued, announcement{}
	return c.lines().announce(ctx, c)
}

// nextLook is zero unless the run still has a call in flight, which the next run must not overlap. The
// change that settles the last call ends that. Looking again is for an invocation that dies first.
func (c *Change) nextLook(ctx context.Context) (time.Time, error) {
	// A stop aborts calls within about a second, so one that is silent for longer has lost its invocation.
	const soonest, stopGrace = 2 * time.Second, 30 * time.Second
	if len(c.Budget.Holds) == 0 {
		return time.Time{}, nil
	}
	until, err := c.callsClaimedUntil(ctx)
	if bound := c.EndedAt.Add(stopGrace); c.Status == Cancelled && bound.Before(until) {
		until = bound
	}
	switch {
	case err != nil || !until.After(c.Now):
		return time.Time{}, err
	case c.Turn.LookAt.After(c.Now):
		return c.Turn.LookAt, nil
	}
	wait := stopGrace
	if c.Status.Ended() {
		wait = max(soonest, c.Now.Sub(c.EndedAt))
	}
	return c.Now.Add(min(wait, until.Sub(c.Now))), nil
}

// callsClaimedUntil is the end of the latest claim under which a call may be in flight.
func (c *Change) callsClaimedUntil(ctx context.Context) (until time.Time, _ error) {
	steps, err := c.handle.Steps(ctx, "")
	for _, step := range c.saved {
		steps[step.StepID] = step
	}
	for _, step := range steps {
		if !step.Claim.Until.After(until) || !c.handle.service.Workers.Alive(step.Claim.Worker) {
			continue
		}
		for call := range c.Budget.Holds {
			if strings.HasPrefix(call, step.Prefix()) {
				until = step.Claim.Until
			}
		}
	}
	return until, err
}
