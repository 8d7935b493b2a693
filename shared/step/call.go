package step

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentforge/shared/budget"
	"agentforge/shared/fault"
	"agentforge/shared/runs"
)

// Call is something that a step asks of the outside world.
type Call struct {
	// Name tells the step's calls apart, and is the same whenever the step is resumed.
	Name string
	// Kind and Target say what is called, such as "tool" and "crm.lookup".
	Kind, Target string
	// Arguments are kept in the journal, and shown if the outcome is unknown.
	Arguments any
	runs.Access
	// Repeatable is set if making it twice does no harm.
	Repeatable bool
	// Quote is set if it costs money.
	Quote *budget.Quote
	// Spent, if set, is told of each reply that was paid for, also one that the budget cut short. It may decode it.
	Spent func(usage runs.Usage, decode func(target any) error) error
	// Prepare, if set, does what has no effect, such as connecting, before the intent is written.
	Prepare func(context.Context) error
	// Retrying, if set, is called after each failure that is retried, also when the journal is replayed.
	// It may change the Arguments of the attempts to come.
	Retrying func(context.Context, *Call) error
	// Do makes the call. An error that is no *fault.Error counts as one that may have acted.
	Do func(context.Context, Attempt) (Outcome, error)
	// Given turns a result that a person supplies into what Do would have returned.
	Given func(result any) any
	// Delegation takes the place of Do in a call of a workflow.
	Delegation Delegation
}

// Attempt is what Do needs to know.
type Attempt struct {
	// IdempotencyKey is the same for every attempt at the call.
	IdempotencyKey string
	// MaxTokens is the quote's, or less if the budget has no more.
	MaxTokens int64
}

// Outcome is what a call returned.
type Outcome struct {
	Result any
	Usage  runs.Usage
	// Unmetered is set if the other side did not say what the call used.
	Unmetered bool
	// Unreusable keeps the result of a read out of the cache.
	Unreusable bool
	// HitMaxTokens is set if the reply ended for lack of tokens.
	HitMaxTokens bool
}

// The answers to a call whose outcome is unknown.
const (
	actionRepeat = "repeat"
	actionResult = "result"
	actionFail   = "fail"
)

// Call makes a call, with retries, unless the journal shows that it was made,
// and decodes its result into target.
func (s *Step) Call(ctx context.Context, call Call, target any) error {
	call.Name = s.named(call.Name)
	id := runs.CallID{Step: s.ID, Name: call.Name, Attempt: 1}
	var previous *runs.Call
	for failures := 0; ; {
		entry, err := s.handle.Call(ctx, id)
		if err == nil && entry != nil && entry.State != runs.CallIntended {
			err = s.handle.Settle(context.WithoutCancel(ctx), entry)
		}
		if err == nil && entry != nil && call.Spent != nil && (entry.State == runs.CallDone || entry.State == runs.CallCut) {
			err = call.Spent(entry.Usage, func(target any) error { return s.handle.Decode(ctx, entry.Result, target) })
		}
		switch {
		case err != nil:
		case entry == nil && call.Kind == runs.KindWorkflow:
			err = s.openCall(ctx, call, id)
		case entry == nil:
			err = s.attempt(ctx, call, id, previous)
		case entry.State == runs.CallDone:
			return s.handle.Decode(ctx, entry.Result, target)
		case entry.State == runs.CallIntended && entry.Kind == runs.KindWorkflow:
			err = s.closeCall(ctx, call, id)
		case entry.State == runs.CallIntended:
			// We hold the claim, so whoever wrote the intent is gone.
			err = s.conclude(ctx, entry, func(orphan *runs.Call) {
				orphan.State, orphan.Unmetered = interrupted(call), true
			})
		case entry.State == runs.CallUnknown:
			err = s.askOutcome(ctx, call, entry)
		case entry.State == runs.CallFailed && (entry.Final || !s.Settings.RetryPolicy.Covers(entry.Error) || failures == s.Settings.RetryPolicy.Retries()):
			return entry.Error
		default:
			if previous = entry; entry.State == runs.CallFailed {
				if failures++; call.Retrying != nil {
					err = call.Retrying(ctx, &call)
				}
			} else if entry.Reopened > 0 {
				failures = 0
			}
			id.Attempt++
		}
		if err != nil {
			return err
		}
	}
}

// interrupted is the state of a call that stopped for a reason of ours.
func interrupted(call Call) runs.CallState {
	if call.Repeatable {
		return runs.CallLost
	}
	return runs.CallUnknown
}

// conclude changes an entry, unless its real result has come in since it was read.
func (s *Step) conclude(ctx context.Context, entry *runs.Call, change func(*runs.Call)) error {
	return s.handle.UpdateCall(ctx, entry.CallID, func(current *runs.Call, record *runs.Step) bool {
		if current.State != entry.State {
			return false
		}
		current.EndedAt = s.now()
		if change(current); current.State == runs.CallDone && !current.Recorded {
			record.CountAnswer(current) // a person's result stands for the reply that never came
		}
		return true
	})
}

// askOutcome lets a person say what became of a write that we cannot safely repeat.
func (s *Step) askOutcome(ctx context.Context, call Call, entry *runs.Call) error {
	cause := "the process stopped during the call"
	if entry.Error != nil {
		cause = entry.Error.Message
	}
	answer, err := s.Await(ctx, Question{
		Name:    strings.TrimSuffix(fmt.Sprintf("%s.%d.%d", entry.Name, entry.Attempt, entry.Reopened), ".0"),
		Reason:  runs.ReasonOutcomeUnknown,
		Message: fmt.Sprintf("%s may or may not have had its effect (%s); check, then say what to do", call.Target, cause),
		Actions: []runs.Action{
			{Value: actionRepeat, Label: "It did not happen: call it again"},
			{Value: actionResult, Label: "It happened: go on with this result", RequiresInput: true, TakesValue: true},
			{Value: actionFail, Label: "Fail the node"},
		},
		Show: func(ctx context.Context) (any, error) {
			var arguments any
			err := s.handle.Decode(ctx, entry.Arguments, &arguments)
			return map[string]any{"tool": call.Target, "arguments": arguments, "idempotency_key": s.idempotencyKey(entry)}, err
		},
	})
	if err != nil {
		return err
	}
	given, err := s.putValue(ctx, call.Given(answer.Value()))
	if err != nil {
		return err
	}
	return s.conclude(ctx, entry, func(decided *runs.Call) {
		switch answer.Action {
		case actionRepeat:
			decided.State = runs.CallLost
		case actionResult:
			decided.State, decided.Result, decided.Error = runs.CallDone, given, nil
		default:
			decided.State = runs.CallFailed
			decided.Error = s.own(fault.New(fault.Fatal, "outcome_unknown", "the outcome of %s is unknown, and %s chose to fail", call.Target, answer.Actor))
		}
	})
}

func (s *Step) idempotencyKey(entry *runs.Call) string {
	return fmt.Sprintf("%s.%s.%s", cmp.Or(entry.FirstRun, s.run.ID), s.ID, entry.Name)
}
