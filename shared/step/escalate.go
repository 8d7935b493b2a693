package step

import (
	"context"
	"fmt"

	"agentforge/shared/fault"
	"agentforge/shared/guardrail/inspect"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/workspace"
)

const actionRetry = "retry"

// escalates reports whether a person is asked before the node fails on the port.
func (s *Step) escalates(port string) bool {
	if s.Node.OnFail != "" {
		return s.Node.OnFail == workspace.OnFailEscalate
	}
	// What fails a map or a subflow from inside has been escalated there.
	return s.Settings.OnFail == workspace.OnFailEscalate && !s.FallsBack(port) && s.record.Error == nil
}

// escalate keeps a failure, and what output came with it, for a person to decide on.
func (s *Step) escalate(ctx context.Context, failure *fault.Error, output any) error {
	// Nobody can do anything for an input that is blocked: it cannot change.
	if s.Node.Type == nodes.InputType && failure.Code == inspect.BlockedCode {
		return s.fail(ctx, failure)
	}
	stored, err := s.putValue(ctx, output)
	if err != nil {
		return err
	}
	err = s.update(ctx, func(*runs.Change) error {
		s.record.Escalated, s.record.Output = s.own(failure), stored
		return nil
	})
	if err != nil {
		return err
	}
	return s.awaitEscalation(ctx)
}

func (s *Step) awaitEscalation(ctx context.Context) error {
	failure := s.record.Escalated
	var output any
	if err := s.handle.Decode(ctx, s.record.Output, &output); err != nil {
		return err
	}
	answer, err := s.Await(ctx, s.escalation(failure, output))
	switch {
	case err != nil:
		return err
	case answer.Action == actionRetry:
		if err := s.handle.Reopen(ctx, s.ID, s.Node, func(c *runs.Change) error { return s.stillEscalated(ctx, c) }); err != nil {
			return err
		}
		return errYield
	case answer.Action == actionFail && output != nil && s.FallsBack(s.Node.FailurePort()):
		return s.complete(ctx, Result{Port: s.Node.FailurePort(), Output: output})
	case answer.Action == actionFail && output != nil:
		return s.complete(ctx, Result{Output: output, Failure: failure})
	case answer.Action == actionFail:
		return s.fail(ctx, failure)
	case answer.Action == actionResult:
		return s.complete(ctx, Result{Output: answer.Value()})
	}
	return s.overrule(ctx, answer, output)
}

// stillEscalated keeps a duplicate invocation from reopening the step a second time.
func (s *Step) stillEscalated(ctx context.Context, c *runs.Change) error {
	record, err := s.handle.Step(ctx, s.ID)
	if err == nil && (record.Escalated == nil || record.Reopened != s.record.Reopened) {
		return errYield
	}
	if err != nil {
		return err
	}
	return s.fence(c.Run)
}

// overrule ends a router or an evaluator on the port that a person chose.
func (s *Step) overrule(ctx context.Context, answer *Answer, output any) error {
	reason := "chosen by " + answer.Actor
	result := Result{Port: answer.Action, Output: map[string]any{"route": answer.Action, "reason": reason}}
	if s.Node.Type != nodes.EvaluatorType {
		return s.complete(ctx, result)
	}
	incoming, err := s.Incoming(ctx)
	if err != nil {
		return err
	}
	verdict, judged := output.(map[string]any)
	if !judged {
		verdict = map[string]any{"score": 0, "criteria": map[string]any{}, "reasoning": reason, "value": incoming.Merged(), "winner": "", "candidates": map[string]any{}}
	}
	for _, value := range incoming {
		if value.Node == verdict["winner"] {
			result.Chosen = &value
		}
	}
	result.Output = verdict
	return s.complete(ctx, result)
}

func (s *Step) escalation(failure *fault.Error, output any) Question {
	question := Question{
		Name: fmt.Sprintf("escalation-%d", s.record.Reopened+1), Reason: runs.ReasonEscalation,
		Message: fmt.Sprintf("%s has failed: %s", s.ID.Label(), failure.Message),
		Actions: []runs.Action{{Value: actionRetry, Label: "Try it again"}},
		Show: func(ctx context.Context) (any, error) {
			if isGuardrails(failure) {
				return map[string]any{"error": failure.Code}, nil
			}
			incoming, err := s.Incoming(ctx)
			shown := incoming.ByName()
			if shown["error"] = failure.Code; output != nil {
				shown["verdict"] = output
			}
			return shown, err
		},
	}
	switch {
	case s.Node.Type == nodes.InputType:
		// Expressions would still read the input that has not been checked.
	case s.Node.HoldsApproval():
		// An output given here would stand in for that approval.
	case !s.Node.Type.PassesThrough:
		question.Actions = append(question.Actions, runs.Action{Value: actionResult, Label: "Go on with this output", RequiresInput: true, TakesValue: true})
		if question.Form = (&runs.Form{}); nodes.Promised(s.Node.Spec).Schema != nil {
			question.Form.Schema = nodes.Promised(s.Node.Spec).JSON
		}
	case s.Node.Type != nodes.ApprovalType:
		for _, port := range s.Node.Spec.Ports() {
			if s.Node.Flow.Wired(port) && port != nodes.PortError && port != actionFail && port != actionRetry && port != actionResult {
				question.Actions = append(question.Actions, runs.Action{Value: port, Label: "Go on by " + port})
			}
		}
	}
	question.Actions = append(question.Actions, runs.Action{Value: actionFail, Label: "Fail the node"})
	return question
}
