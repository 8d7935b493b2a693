package runs

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/money"
)

// The limits that a run can reach, by their names in a workflow.
const (
	LimitCost  = "max_cost_usd"
	LimitSteps = "max_node_executions"
)

// Budget is what a run has drawn on its limits, and by how much they were raised.
type Budget struct {
	Steps int `json:"steps,omitempty"`
	// Holds has an entry for each call in flight, with the most that it can cost.
	Holds map[string]money.USD `json:"holds,omitempty"`
	// Forfeited is the holds of calls whose cost was never learnt. It counts as spent.
	Forfeited money.USD `json:"forfeited,omitempty"`

	AddedUSD   money.USD `json:"added_usd,omitempty"`
	AddedSteps int       `json:"added_steps,omitempty"`
	Overrides  int       `json:"overrides,omitempty"`
}

// Held is the sum of the holds.
func (b Budget) Held() (sum money.USD) {
	for _, hold := range b.Holds {
		sum += hold
	}
	return sum
}

// Forfeit counts the holds that a step still has as spent. A step that ends
// before it has replayed a call would else keep that hold for good.
func (b *Budget) Forfeit(step StepID) {
	for call, hold := range b.Holds {
		if strings.HasPrefix(call, step.String()+".") {
			b.Forfeited += hold
			delete(b.Holds, call)
		}
	}
}

// WaitName names the wait of a step that has reached a limit. After an override it may wait anew.
func (b Budget) WaitName() string { return "budget-" + strconv.Itoa(b.Overrides) }

// Override raises a run's limits by stated amounts, under a name. It never removes one.
type Override struct {
	USD        money.USD
	Steps      int
	Actor, Via string
}

// Resume applies the override, if it raises anything, and picks up a run whose execution has died.
func (s *Service) Resume(ctx context.Context, ref Ref, override Override) error {
	h := s.Open(ref)
	err := h.Update(ctx, func(c *Change) error {
		if override.USD == 0 && override.Steps == 0 {
			return nil
		}
		if c.Status.Ended() {
			return fault.New(fault.Validation, "run_ended", "the run has %s, so its limits cannot be raised", c.Status)
		}
		c.Budget.AddedUSD = min(c.Budget.AddedUSD+override.USD, money.Max)
		c.Budget.AddedSteps += override.Steps
		c.Budget.Overrides++
		c.Emit(LimitRaised, "", Data{"add_usd": override.USD, "add_steps": override.Steps, "actor": override.Actor})
		return nil
	})
	// One at a time, since a transaction holds few items. A later Resume finishes what a crash leaves.
	released := false
	for more := true; more && err == nil; released = released || more {
		more, err = s.releaseBudgetWait(context.WithoutCancel(ctx), h, override)
	}
	if err != nil || released {
		return err
	}
	return s.Revive(ctx, ref)
}

// releaseBudgetWait answers one wait that was opened before the latest override, and reports whether there was one.
func (s *Service) releaseBudgetWait(ctx context.Context, h *Handle, override Override) (bool, error) {
	var run *Run
	var step *Step
	err := h.Update(ctx, func(c *Change) error {
		run, step = c.Run, nil
		index := slices.IndexFunc(c.Waiting, func(w WaitHead) bool {
			return w.Reason == ReasonBudget && w.ID != WaitID(w.StepID, c.Budget.WaitName())
		})
		if index < 0 {
			return nil
		}
		wait, err := h.Wait(ctx, c.Waiting[index].ID)
		if err == nil {
			step, err = c.decide(ctx, wait, Decision{Action: "override", Actor: override.Actor, Via: override.Via})
		}
		return err
	})
	if err != nil || step == nil {
		return false, err
	}
	return true, s.wake(ctx, run, step)
}
