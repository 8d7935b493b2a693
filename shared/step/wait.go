package step

import (
	"cmp"
	"context"
	"time"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/workspace"
)

// Question is what a step asks a person.
type Question struct {
	// Name tells the step's questions apart, and is the same whenever the step is resumed.
	Name    string
	Reason  runs.Reason
	Message string
	Actions []runs.Action
	// Show gives what the person should look at. It is only called if the question is new.
	Show func(context.Context) (any, error)
	Form *runs.Form
	// Audience is who is told. By default it is the node's contacts.
	Audience *workspace.Audience
	// Approvers, if any, are who alone may answer.
	Approvers []string
	// Patience is 0 for a question that waits for ever.
	Patience  time.Duration
	OnTimeout runs.Timeout
}

// Answer is a person's decision.
type Answer struct {
	Action, Actor, Comment string
	// Input is nil if none was given.
	Input any
}

// Value is the input, or else the comment as a text.
func (a *Answer) Value() any {
	if a.Input == nil {
		return map[string]any{"text": a.Comment}
	}
	return a.Input
}

// Await returns the answer to a question. If there is none yet it asks, and returns an error that
// the handler must pass on: the invocation ends, and the handler runs again once there is one.
func (s *Step) Await(ctx context.Context, question Question) (*Answer, error) {
	return s.ask(ctx, question, true)
}

// Ask opens a question that the step will await later, so that several can be answered in any order.
func (s *Step) Ask(ctx context.Context, question Question) error {
	_, err := s.ask(ctx, question, false)
	return err
}

func (s *Step) ask(ctx context.Context, question Question, rest bool) (*Answer, error) {
	name := s.named(question.Name)
	id := runs.WaitID(s.ID, name)
	wait, err := s.handle.Wait(ctx, id)
	if err != nil {
		return nil, err
	}
	if wait != nil && wait.Decision != nil {
		answer := &Answer{Action: wait.Decision.Action, Actor: wait.Decision.Actor, Comment: wait.Decision.Comment}
		return answer, s.handle.Decode(ctx, wait.Decision.Input, &answer.Input)
	}
	asked, err := s.word(ctx, question)
	if err != nil {
		return nil, err
	}
	return nil, s.update(ctx, func(c *runs.Change) error {
		// It may have been answered since we looked.
		if current, err := s.handle.Wait(ctx, id); err != nil || (current != nil && current.Decision != nil) {
			return cmp.Or[error](err, errYield)
		}
		if c.OpenWait(s.ID, name, asked); !rest {
			return nil
		}
		c.Rest(s.record)
		return errWait
	})
}

func (s *Step) word(ctx context.Context, question Question) (runs.Wait, error) {
	asked := runs.Wait{
		WaitHead: runs.WaitHead{Reason: question.Reason}, Message: jsonvalue.Shorten(s.Secrets.Redact(question.Message), maxMessage),
		Actions: question.Actions, OnTimeout: question.OnTimeout, Approvers: question.Approvers,
		Audience: *cmp.Or(question.Audience, new(nodes.AudienceOf(s.Node.Contacts()...))),
	}
	if question.Patience > 0 {
		asked.Deadline = s.now().Add(question.Patience)
	}
	shown, err := question.Show(ctx)
	if err == nil {
		asked.Show, err = s.putShown(ctx, question.Reason, shown)
	}
	if err == nil && question.Form != nil {
		asked.Form, err = s.putValue(ctx, question.Form)
	}
	return asked, err
}

// maxMessage keeps a question small enough for its record and its event.
const maxMessage = 8000

// awaitStep holds a node back in a run that goes step by step.
func (s *Step) awaitStep(ctx context.Context) error {
	// A step that a fork took over half done started before this run.
	if !s.run.Stepping || s.Node.Type == nodes.InputType || s.record.StartedAt.After(s.run.CreatedAt) {
		return nil
	}
	s.heldBack = true
	defer func() { s.heldBack = false }()
	_, err := s.Await(ctx, Question{
		Name: "step", Reason: runs.ReasonStep, Message: s.ID.Label() + " is next",
		Actions: []runs.Action{{Value: runs.ActionNext, Label: "Run this step"}, {Value: runs.ActionFinish, Label: "Run to the end"}},
		Show: func(ctx context.Context) (any, error) {
			incoming, err := s.Incoming(ctx)
			return incoming.ByName(), err
		},
	})
	return err
}
