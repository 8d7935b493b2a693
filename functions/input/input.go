// Package input runs input nodes.
package input

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// New returns the function. The input was checked against its schema before the run was stored.
func New(env *step.Env) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, _ *nodes.Input) (step.Result, error) {
		input, err := s.Input(ctx)
		return step.Result{Output: input}, err
	})
}
