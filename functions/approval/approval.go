// Package approval runs approval nodes.
package approval

import (
	"cmp"
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
)

// New returns the function.
func New(env *step.Env) *step.Function { return step.NewFunction(env, handle) }

func handle(ctx context.Context, s *step.Step, spec *nodes.Approval) (step.Result, error) {
	incoming, err := s.Incoming(ctx)
	if err != nil {
		return step.Result{}, err
	}
	question := step.Question{
		Reason:  runs.ReasonApproval,
		Message: cmp.Or(s.Node.Description, cmp.Or(s.Node.Name, s.Node.ID)+" needs a decision"),
		Show:    func(ctx context.Context) (any, error) { return show(ctx, s, spec, incoming) },
	}
	for _, action := range spec.AllActions() {
		question.Actions = append(question.Actions,
			runs.Action{Value: action.Value, Label: cmp.Or(action.Label, action.Value), RequiresInput: action.RequiresInput})
	}
	answer, err := s.Await(ctx, "approval", question)
	if err != nil {
		return step.Result{}, err
	}
	return step.Result{Port: answer.Action, Output: map[string]any{
		"decision": answer.Action, "actor": answer.Actor, "comment": answer.Comment, "input": answer.Input, "value": incoming.Merged(),
	}}, nil
}

// show gives each value under the expression that names it.
func show(ctx context.Context, s *step.Step, spec *nodes.Approval, incoming step.Values) (_ map[string]any, err error) {
	shown := map[string]any{}
	if len(spec.Display.Show) == 0 {
		for _, value := range incoming {
			if value.Maker == nil {
				shown[nodes.ItemRoot] = value.Output
			} else if !value.IsFrom(nodes.InputType) {
				shown["upstream."+value.Node+".output"] = value.Output
			}
		}
		shown["workflow.input"], err = s.Input(ctx)
		return shown, err
	}
	scope, err := s.Scope(ctx)
	if err != nil {
		return nil, err
	}
	for _, item := range spec.Display.Show {
		if shown[item.Label], err = item.Value(ctx, scope); err != nil {
			return nil, step.ExpressionFault("display.show", err)
		}
	}
	return shown, nil
}
