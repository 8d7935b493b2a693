package flowtest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agentforge/functions/api/wire"
	"agentforge/shared/budget"
	"agentforge/shared/document"
	"agentforge/shared/runs"
)

// actionTimeout is the answer that nobody gives: the wait's deadline passes.
const actionTimeout = "timeout"

// answer is what a person does about a wait.
type answer struct {
	Action  string `json:"action,omitempty" doc:"The answer, such as approved, or timeout to let the deadline pass."`
	Comment string `json:"comment,omitempty" doc:"The person's comment."`
	Input   any    `json:"input,omitempty" doc:"The value that the person gives."`
	Actor   string `json:"actor,omitempty" doc:"Who answers."`
	budget.Raise
}

// UnmarshalNode implements document.Unmarshaler.
func (a *answer) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if node.IsScalar() {
		a.Action = node.Text
		return
	}
	before := d.Len()
	if d.Fields(key, node, a); d.Len() == before && (a.Action != "") == a.raises() {
		d.Error(node.At, "invalid_value", key+" must have either an action or amounts to add", "write action: approved, or add_usd: 1")
	}
}

func (a answer) raises() bool { return a.Raise != budget.Raise{} }

// asking is one occasion for an answer. A wait that is escalated needs a second.
type asking struct {
	wait      string
	escalated bool
}

// people hands out a case's answers during one run. Each step takes its list from the start.
type people struct {
	answers map[string][]answer
	// taken counts by label.
	taken map[string]int
	// given lets an answer that a crash has lost be given again.
	given map[asking]answer
}

func newPeople(answers map[string][]answer) *people {
	return &people{answers, map[string]int{}, map[asking]answer{}}
}

func (p *people) keyOf(label string) string {
	if p.answers[label] != nil {
		return label
	}
	return nodeOf(label)
}

func (p *people) answerTo(wait runs.WaitView) (answer, bool) {
	occasion, label := asking{wait.ID, wait.Escalated}, wait.Label()
	if earlier, found := p.given[occasion]; found {
		return earlier, true
	}
	list := p.answers[p.keyOf(label)]
	if p.taken[label] == len(list) {
		return answer{}, false
	}
	p.given[occasion] = list[p.taken[label]]
	p.taken[label]++
	return p.given[occasion], true
}

// next picks a wait to answer. Time passes only when nobody has more to say, and up to the nearest deadline.
func (p *people) next(waits []runs.WaitView) (chosen *runs.WaitView, reply answer) {
	// The order in which branches came to wait is a race.
	slices.SortStableFunc(waits, func(a, b runs.WaitView) int { return cmp.Compare(a.String(), b.String()) })
	for _, wait := range waits {
		given, found := p.answerTo(wait)
		switch {
		case !found:
		case given.Action != actionTimeout || runs.FindAction(wait.Actions, actionTimeout) != nil:
			return &wait, given
		case chosen == nil || wait.Deadline.Before(chosen.Deadline):
			chosen, reply = &wait, given
		}
	}
	return chosen, reply
}

// used counts, for each list, the answers that were asked for.
func (p *people) used() map[string]int {
	used := map[string]int{}
	for label, count := range p.taken {
		used[p.keyOf(label)] = max(used[p.keyOf(label)], count)
	}
	return used
}

func (b *bench) give(ctx context.Context, run string, wait runs.WaitView, reply answer) (err error) {
	if reply.Actor == "" && len(wait.Approvers) > 0 {
		reply.Actor = wait.Approvers[0]
	}
	switch {
	case reply.raises() && wait.Reason != runs.ReasonBudget:
		err = fmt.Errorf("its reason is %s, so there is nothing to add to", wait.Reason)
	case reply.raises():
		_, err = b.api.Control(ctx, run, "resume", reply.Actor, reply.Raise)
	case reply.Action != actionTimeout || runs.FindAction(wait.Actions, actionTimeout) != nil:
		_, err = b.api.Respond(ctx, run, wait.Node, reply.Actor, wire.Respond{Action: reply.Action, Comment: reply.Comment, Input: reply.Input, WaitID: wait.ID})
	case wait.Deadline.IsZero():
		err = fmt.Errorf("it has no deadline, so there is no %s", actionTimeout)
	default:
		b.clock.skipTo(wait.Deadline)
		err = b.resume(ctx, run)
	}
	if err != nil {
		return fmt.Errorf("the wait of %s cannot be answered: %w", wait.Label(), err)
	}
	return nil
}
