package runs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/budget"
	"agentforge/shared/fault"
	"agentforge/shared/money"
)

// BudgetWaitName names the wait of a step that has reached a limit. After an override it may wait anew.
func (r *Run) BudgetWaitName() string { return "budget-" + strconv.Itoa(r.Budget.Overrides) }

// Override raises a run's limits by stated amounts, under a name. It never removes one.
type Override struct {
	budget.Raise
	auditlog.Author
	// Caller is whose role must allow it.
	Caller auth.Principal
	// account is the cap that has failed a run which is retried.
	account string
}

// check refuses a raise before anything is changed. Whoever may write a workflow's limits may raise them.
func (o Override) check() error {
	if o.Raise == (budget.Raise{}) {
		return nil
	}
	return o.Caller.Require(auth.Edit, "raising a limit")
}

// Resume applies the override, if it raises anything, and gets on with all else that is due: a
// deadline, the next step of a run that goes step by step, or a run whose execution has died.
func (s *Service) Resume(ctx context.Context, ref Ref, override Override) error {
	h := s.Open(ref)
	err := h.Update(ctx, func(c *Change) error {
		if err := override.check(); err != nil {
			return err
		}
		if !c.Status.Active() && slices.ContainsFunc(c.Waiting, func(w WaitHead) bool { return w.Reason == ReasonStep }) {
			if err := override.Caller.Require(auth.Edit, "taking a run's next step"); err != nil {
				return err
			}
		}
		if override.Raise != (budget.Raise{}) {
			return c.raise(ctx, override)
		}
		// A month may have ended, or its budget have been raised, so these waits are worth a new look.
		if !c.Status.Active() && slices.ContainsFunc(c.Waiting, func(w WaitHead) bool { return w.Limit == budget.Monthly }) {
			c.Budget.Overrides++
			c.touched = true
		}
		return c.remind(ctx)
	})
	if err != nil {
		return err
	}
	expired, err := s.Expire(ctx, ref)
	if err != nil {
		return err
	}
	// Only the waits that were there before: a step that goes on may reach the next at once.
	run, err := h.Run(ctx)
	if err != nil {
		return err
	}
	s.SetAlarm(ctx, run)
	released, err := s.decideEach(ctx, h, func(c *Change) (*Wait, Decision, error) {
		wait, err := c.firstWait(ctx, func(w WaitHead) bool {
			raised := w.Reason == ReasonBudget && !strings.HasSuffix(w.ID, c.BudgetWaitName())
			return raised || (w.Reason == ReasonStep && override.Caller.May(auth.Edit) && !run.Status.Active() && run.IsOpen(w.ID))
		})
		decision := Decision{Action: "override", Actor: override.Actor, Via: override.Via}
		if wait != nil && wait.Reason == ReasonStep {
			decision.Action = ActionNext
		}
		return wait, decision, err
	})
	if err != nil || released || expired {
		return err
	}
	return s.Revive(ctx, ref)
}

func (c *Change) raise(ctx context.Context, override Override) error {
	if c.Status.Ended() {
		return fault.New(fault.Validation, "run_ended", "the run has %s, so its limits cannot be raised", c.Status)
	}
	var accounts []string
	for _, wait := range c.Waiting {
		if override.USD == 0 || (wait.Limit != budget.Cost && wait.Limit != budget.Monthly) || slices.Contains(accounts, wait.Account) {
			continue
		}
		if accounts = append(accounts, wait.Account); wait.Limit == budget.Cost {
			c.Budget.RaiseAccount(wait.Account, override.USD)
			continue
		}
		// Other runs draw on it too.
		if err := override.Caller.Require(auth.Administer, "raising a monthly budget"); err != nil {
			return err
		}
		month, err := c.month(ctx, wait.Account, budget.MonthOf(c.Now))
		if err != nil {
			return err
		}
		month.Added, month.changed = min(month.Added+override.USD, money.Max), true
	}
	if accounts == nil && override.USD > 0 {
		accounts = []string{cmp.Or(override.account, budget.RunAccount)}
		c.Budget.RaiseAccount(accounts[0], override.USD)
	}
	c.Budget.RaiseCounts(override.Raise)
	c.Budget.Overrides++
	raised := Data{
		"add_usd": override.USD, "accounts": accounts, "add_tokens": override.Tokens, "add_agent_calls": override.AgentCalls,
		"add_seconds": override.Seconds, "add_steps": override.Steps,
	}
	c.log(override.Author, "run.limit_raised", maps.Clone(raised))
	raised["actor"] = override.Actor
	c.Emit(LimitRaised, StepID{}, raised)
	return nil
}
