package step

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"agentforge/shared/budget"
	"agentforge/shared/fault"
	"agentforge/shared/money"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/workflow"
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
			case isLimit && s.endsLoopAround(reached):
				refusal = fault.New(fault.Resource, runs.BudgetExceeded, "%v", reached)
			case isLimit && !endsByItself(s.Node):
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

func endsByItself(node *workflow.Node) bool {
	return node.Type == nodes.AgentLoopType && node.OnExhausted == ""
}

// endsLoopAround reports whether the limit binds an agent loop that has called the step's workflow, and
// that would end at it. The step then fails, since a pause here would be a pause of that loop.
func (s *Step) endsLoopAround(reached *budget.Reached) bool {
	return s.Node.OnExhausted == "" && !endsByItself(s.Node) && slices.ContainsFunc(s.frames, func(frame runs.Frame) bool {
		return endsByItself(frame.Node) && !strings.HasPrefix(reached.Account, accountPrefix+frame.Prefix())
	})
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

const accountPrefix = "node:"

// nodeAccount is shared by all of a node's visits in one scope.
func nodeAccount(id runs.StepID) string {
	return accountPrefix + strings.TrimPrefix(string(id.Scope)+"/"+id.Node, "/")
}

// nodeCap is a limit in dollars that is not the run's.
type nodeCap struct {
	account, label, onExhausted string
	limit                       money.USD
}

// caps lists those of the step, and of the nodes and the calls of workflows around it, innermost first.
func (s *Step) caps() (caps []nodeCap) {
	for _, frame := range slices.Backward(append(slices.Clip(s.frames), runs.Frame{Step: s.ID, Node: s.Node})) {
		if callee := frame.Callee; callee != nil && callee.Limits.MaxCost != nil {
			label := "the call of " + callee.Name + " by " + frame.Step.Label()
			caps = append(caps, nodeCap{accountPrefix + frame.Prefix(), label, cmp.Or(callee.Limits.OnExhausted, frame.Node.OnExhausted), *callee.Limits.MaxCost})
		}
		if limit := frame.Node.Cap(); limit != nil {
			caps = append(caps, nodeCap{nodeAccount(frame.Step), frame.Step.Label(), frame.Node.OnExhausted, *limit})
		}
	}
	return caps
}

// rooms lists the run's own caps on the step's calls, innermost first, and the accounts of those that are a node's.
func (s *Step) rooms(ledger *budget.Ledger) (rooms []budget.Room, accounts []string) {
	for _, each := range s.caps() {
		accounts, rooms = append(accounts, each.account), append(rooms, ledger.CostRoom(each.account, each.label, each.limit))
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
	if closeAccountsIn(c, s.ID.Prefix()); !s.Node.Flow.InLoop() {
		delete(c.Budget.Accounts, nodeAccount(s.ID))
	}
}

func closeAccountsIn(c *runs.Change, prefix string) {
	maps.DeleteFunc(c.Budget.Accounts, func(name string, _ budget.Account) bool { return strings.HasPrefix(name, accountPrefix+prefix) })
}

// exhausted pauses or fails, in the change that found the limit, so that no override can slip between.
func (s *Step) exhausted(c *runs.Change, reached *budget.Reached) error {
	action, isNodes := s.Node.OnExhausted, false
	for _, each := range s.caps() {
		if each.account == reached.Account {
			action, isNodes = cmp.Or(action, each.onExhausted), true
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
		s.failedCap = reached.Account
		return failure // the node's own cap is a failure like any other of its own
	}
	// No error port gets round a limit of the whole run.
	s.record.Error, c.Budget.Exhausted = failure, ""
	c.Emit(runs.NodeFailed, s.ID, s.end(c, runs.StepFailed, "", s.record.Output))
	c.Fail(failure)
	return errHalt
}
