package step

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"agentforge/shared/budget"
	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/workspace"
)

// errCrowded means that a call may fit once the calls in flight have settled.
var errCrowded = errors.New("the budget is held by calls in flight")

// intend writes the entry, once the budget has room for it. It returns a
// *budget.Reached to a node that ends by itself when there is none.
func (s *Step) intend(ctx context.Context, call Call, entry *runs.Call, floor int64) error {
	for {
		if err := s.pause(ctx, 0); err != nil {
			return err
		}
		var refusal error
		err := s.update(ctx, func(c *runs.Change) error {
			var hold budget.Hold
			hold, entry.MaxTokens, refusal = s.reserve(ctx, c, call, floor)
			reached, isLimit := errors.AsType[*budget.Reached](refusal)
			switch {
			case refusal == nil:
				c.Intend(entry, hold)
			case isLimit && (s.Node.Type != nodes.AgentLoopType || s.Node.OnExhausted != ""):
				return s.exhausted(c, reached)
			case !isLimit && (!errors.Is(refusal, errCrowded) || !c.MovedMoney()):
				return refusal // else what was given back to a month is committed, for others to use
			}
			return nil
		})
		if s.worked = true; !errors.Is(cmp.Or(err, refusal), errCrowded) {
			return cmp.Or(err, refusal)
		}
		// The holds of other runs cannot be watched, only looked at again.
		const patience = time.Second
		_, before := s.run.Budget.Drawn(budget.RunAccount)
		_, err = s.env.Runs.Await(ctx, s.run.Ref, patience, func(run *runs.Run) bool {
			_, held := run.Budget.Drawn(budget.RunAccount)
			return held != before
		})
		if err != nil {
			return err
		}
	}
}

// reserve returns the hold for a call, and its max_tokens.
func (s *Step) reserve(ctx context.Context, c *runs.Change, call Call, floor int64) (hold budget.Hold, maxTokens int64, _ error) {
	if late := c.Budget.OutOfTime(s.Version.Limits); late != nil {
		return hold, 0, late
	}
	if call.Quote == nil {
		return hold, 0, nil
	}
	rooms, accounts := s.rooms(&c.Budget)
	var allowances []budget.Allowance
	if !c.Scripted {
		allowances = budget.Allowances(s.Config.Budgets, c.Workflow)
	}
	inDollars := slices.ContainsFunc(rooms, func(r budget.Room) bool { return r.Limit == budget.Cost })
	if call.Quote.Rates == nil && (inDollars || slices.ContainsFunc(allowances, budget.Allowance.Binds)) {
		return hold, 0, fault.New(fault.Fatal, "unpriced_model", "%s has no price, so it cannot run under a limit in dollars; give it one under models in %s",
			call.Target, workspace.FileName)
	}
	short := slices.DeleteFunc(allowances, func(a budget.Allowance) bool {
		return c.Budget.Covers(a, budget.MonthOf(c.Now), call.Quote.WorstCase().USD)
	})
	for _, allowance := range short {
		room, err := c.MonthlyRoom(ctx, allowance, max(s.Settings.Timeout(), time.Minute))
		if err != nil {
			return hold, 0, err
		}
		if allowance.Binds() {
			rooms = append(rooms, room)
		}
	}
	// A worker that can wait for an override does not pay for a reply that, going by the others, would be cut.
	if s.ID.Scope != "" && s.Node.Type != nodes.AgentLoopType && cmp.Or(s.Node.OnExhausted, s.Version.Limits.OnExhausted) != budget.Fail {
		floor = max(floor, c.Budget.Shortest[s.ID.Node])
	}
	quote, crowded, reached := budget.Fit(*call.Quote, floor, rooms)
	switch {
	case crowded:
		return hold, 0, errCrowded
	case reached != nil && reached.Limit == budget.Monthly:
		return hold, 0, cmp.Or[error](c.RefuseMonth(ctx, reached.Account), reached)
	case reached != nil:
		return hold, 0, reached
	}
	hold = budget.Hold{Amount: quote.WorstCase(), Accounts: accounts}
	for _, allowance := range short {
		if err := c.TakeSlice(ctx, allowance, hold.USD); err != nil {
			return hold, 0, err
		}
	}
	return hold, quote.MaxTokens, nil
}

// nodeAccount is shared by all of a node's visits in one scope.
func nodeAccount(id runs.StepID) string {
	return "node:" + strings.TrimPrefix(string(id.Scope)+"/"+id.Node, "/")
}

// nesting lists the maps and subflows around the step, and then the step itself.
func (s *Step) nesting() []runs.Frame {
	return append(slices.Clip(s.frames), s.frameOf(0))
}

// rooms lists the run's own caps on the step's calls, innermost first, and the accounts of those that are a node's.
func (s *Step) rooms(ledger *budget.Ledger) (rooms []budget.Room, accounts []string) {
	for _, frame := range slices.Backward(s.nesting()) {
		if limit := frame.Node.Cap(); limit != nil {
			accounts = append(accounts, nodeAccount(frame.Step))
			rooms = append(rooms, ledger.CostRoom(nodeAccount(frame.Step), frame.Step.Label(), *limit))
		}
	}
	if limit := s.Version.Limits.MaxCost; limit != nil {
		rooms = append(rooms, ledger.CostRoom(budget.RunAccount, "the run", *limit))
	}
	if limit := s.Version.Limits.MaxTokens; limit > 0 {
		rooms = append(rooms, ledger.TokenRoom(limit))
	}
	return rooms, accounts
}

// closeAccounts follows the end of a step. One that ends before it has replayed a call would else keep that hold for good.
func (s *Step) closeAccounts(c *runs.Change) {
	c.Budget.Abandon(s.ID.Prefix())
	if !s.record.Finished() {
		return // a retry goes on under the same caps
	}
	for name := range c.Budget.Accounts {
		if strings.HasPrefix(name, "node:"+s.ID.Prefix()) || (name == nodeAccount(s.ID) && !s.Node.Flow.InLoop()) {
			delete(c.Budget.Accounts, name)
		}
	}
}

// exhausted pauses or fails, in the change that found the limit, so that no override can slip between.
func (s *Step) exhausted(c *runs.Change, reached *budget.Reached) error {
	action, isNodes := s.Node.OnExhausted, false
	for _, frame := range s.nesting() {
		if nodeAccount(frame.Step) == reached.Account {
			action, isNodes = cmp.Or(action, frame.Node.OnExhausted), true
		}
	}
	if reached.Limit != budget.Monthly {
		action = cmp.Or(action, s.Version.Limits.OnExhausted)
	}
	failure := s.own(fault.New(fault.Resource, runs.BudgetExceeded, "%v", reached))
	switch {
	case action != budget.Fail:
		head := runs.WaitHead{Reason: runs.ReasonBudget, Limit: reached.Limit, Account: reached.Account}
		c.OpenWait(s.ID, s.named(c.BudgetWaitName()), runs.Wait{WaitHead: head, Message: failure.Message, Audience: nodes.AudienceOf(s.Node.Contacts()...)})
		c.Rest(s.record)
		return errWait
	case isNodes:
		return failure // the node's own cap is a failure like any other of its own
	}
	// No error port gets round a limit of the whole run.
	s.record.Error = failure
	c.Emit(runs.NodeFailed, s.ID, s.end(c, runs.StepFailed, "", s.record.Output))
	c.Fail(failure)
	return errHalt
}
