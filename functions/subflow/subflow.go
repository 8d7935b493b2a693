// Package subflow runs subflow nodes.
package subflow

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// New returns the function.
func New(env *step.Env) *step.Function { return step.NewFunction(env, handle) }

func handle(ctx context.Context, s *step.Step, spec *nodes.Subflow) (step.Result, error) {
	results, err := s.Fork(ctx, func(ctx context.Context) ([]any, error) {
		input, err := s.Map(ctx, "input_mapping", spec.Given())
		if err != nil {
			return nil, err
		}
		return []any{input}, s.CheckInput(ctx, spec.Takes, input, "the input of "+spec.Workflow)
	})
	if err != nil {
		return step.Result{}, err
	}
	return step.Result{Output: results[0].Output}, nil
}
