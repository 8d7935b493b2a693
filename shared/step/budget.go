package step

import (
	"errors"
	"fmt"
	"sort"

	"agentforge/shared/fault"
	"agentforge/shared/money"
	"agentforge/shared/runs"
	"agentforge/shared/workspace"
)

// Quote bounds what a model call can cost.
type Quote struct {
	// Rates is nil for a model with no price.
	Rates                  *workspace.Rates
	InputTokens, MaxTokens int64
}

func (q Quote) worstCase() money.USD {
	return max(q.Rates.Input, q.Rates.CachedInput).ForTokens(q.InputTokens) + q.Rates.Output.ForTokens(q.MaxTokens)
}

// fewestTokens is the shortest reply worth paying for, and the least that some providers accept.
const fewestTokens = 16

// errCrowded means that a call may fit once the calls in flight have settled.
var errCrowded = errors.New("the budget is held by calls in flight")

// reserve returns the hold for a call, and its max_tokens, which is lowered
// only if nothing else can make room, and then stays above floor.
func (s *Step) reserve(c *runs.Change, call Call, floor int64) (hold money.USD, maxTokens int64, err error) {
	if call.Quote == nil {
		return 0, 0, nil
	}
	quote, capUSD := *call.Quote, s.Version.Limits.MaxCost
	if capUSD == nil {
		return 0, quote.MaxTokens, nil
	}
	if quote.Rates == nil {
		return 0, 0, fault.New(fault.Fatal, "unpriced_model", "%s has no price, so it cannot run under max_cost_usd; give it one under models in %s",
			call.Target, workspace.FileName)
	}
	limit, spent := *capUSD+c.Budget.AddedUSD, c.Usage.Cost+c.Budget.Forfeited
	left := max(limit-spent, 0)
	switch held := c.Budget.Held(); {
	case quote.worstCase() <= max(left-held, 0):
		return quote.worstCase(), quote.MaxTokens, nil
	case held > 0:
		return 0, 0, errCrowded
	}
	needed := quote.worstCase()
	quote.MaxTokens = int64(sort.Search(int(quote.MaxTokens), func(tokens int) bool {
		return Quote{quote.Rates, quote.InputTokens, int64(tokens)}.worstCase() > left
	})) - 1
	if quote.MaxTokens >= max(floor, fewestTokens) {
		return quote.worstCase(), quote.MaxTokens, nil
	}
	used := fmt.Sprintf("the run has used %s of its %s", spent, limit)
	if c.Budget.Forfeited > 0 {
		used += fmt.Sprintf(" (%s of that for calls that never reported their cost)", c.Budget.Forfeited)
	}
	return 0, 0, s.exhausted(c, runs.LimitCost, fmt.Sprintf("%s, and the next call of %s can cost %s", used, call.Target, needed))
}

func (s *Step) countStep(c *runs.Change) error {
	limit := s.Version.Limits.Steps() + c.Budget.AddedSteps
	if c.Budget.Steps >= limit {
		return s.exhausted(c, runs.LimitSteps, fmt.Sprintf("the run has taken its %d steps", limit))
	}
	c.Budget.Steps++
	return nil
}

// exhausted pauses or fails the run, in the change that found the limit, so that no override can slip between.
func (s *Step) exhausted(c *runs.Change, limit, problem string) error {
	message := fmt.Sprintf("%s is reached: %s", limit, problem)
	if s.Version.Limits.OnExhausted == "fail" {
		return s.failRun(c, s.own(fault.New(fault.Resource, "budget_exceeded", "%s", message)))
	}
	c.OpenWait(s.record, c.Budget.WaitName(), runs.Wait{WaitHead: runs.WaitHead{Reason: runs.ReasonBudget, Limit: limit}, Message: message})
	return errWait
}
