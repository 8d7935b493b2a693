// Package boundary runs the input and output nodes of a workflow that has guardrails or
// middleware. It is a function apart so that the plain ones need no model, code or secret.
package boundary

import (
	"context"

	"agentforge/functions/output"
	"agentforge/shared/around"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/userfunction"
)

// New returns the function.
func New(env *step.Env, code userfunction.Caller) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, spec nodes.Spec) (step.Result, error) {
		if exit, leaves := spec.(*nodes.Output); leaves {
			return leave(ctx, s, around.Wrap(s, code), exit)
		}
		return enter(ctx, s, around.Wrap(s, code))
	})
}

func enter(ctx context.Context, s *step.Step, wrapper *around.Wrapper) (step.Result, error) {
	input, err := s.Input(ctx)
	if err != nil {
		return step.Result{}, err
	}
	guarded, made, err := wrapper.Enter(ctx, input)
	if err != nil {
		return step.Result{}, err
	}
	return step.Result{Output: made}, s.Given(ctx, guarded)
}

func leave(ctx context.Context, s *step.Step, wrapper *around.Wrapper, spec *nodes.Output) (result step.Result, err error) {
	if result, err = output.Handle(ctx, s, spec); err == nil {
		_, result.Output, err = wrapper.Leave(ctx, result.Output)
	}
	return result, err
}
