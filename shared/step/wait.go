package step

import (
	"cmp"
	"context"

	"agentforge/shared/runs"
)

// Question is what a step asks a person.
type Question struct {
	Reason  runs.Reason
	Message string
	Actions []runs.Action
	// Show gives what the person should look at. It is only called if the question is new.
	Show func(context.Context) (any, error)
}

// Answer is a person's decision.
type Answer struct {
	Action, Actor, Comment string
	// Input is nil if none was given.
	Input any
}

// Await returns the answer to the step's question of this name. If there is
// none yet it asks, and returns an error that the handler must pass on: the
// invocation ends, and the handler runs again once the question is answered.
func (s *Step) Await(ctx context.Context, name string, question Question) (*Answer, error) {
	wait, err := s.handle.Wait(ctx, runs.WaitID(s.ID, name))
	if err != nil {
		return nil, err
	}
	if wait != nil && wait.Decision != nil {
		answer := &Answer{Action: wait.Decision.Action, Actor: wait.Decision.Actor, Comment: wait.Decision.Comment}
		return answer, s.handle.Decode(ctx, wait.Decision.Input, &answer.Input)
	}
	shown, err := question.Show(ctx)
	if err != nil {
		return nil, err
	}
	asked := runs.Wait{WaitHead: runs.WaitHead{Reason: question.Reason}, Message: s.Secrets.Redact(question.Message), Actions: question.Actions}
	if asked.Show, err = s.putValue(ctx, shown); err != nil {
		return nil, err
	}
	return nil, s.update(ctx, func(c *runs.Change) error {
		// A duplicate invocation may have asked, and been answered, since we looked.
		if existing, err := s.handle.Wait(ctx, runs.WaitID(s.ID, name)); existing != nil || err != nil {
			return cmp.Or[error](err, errYield)
		}
		c.OpenWait(s.record, name, asked)
		return errWait
	})
}
