// Package transform runs transform nodes.
package transform

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/userfunction"
)

// New returns the function.
func New(env *step.Env, functions userfunction.Caller) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, spec *nodes.Transform) (step.Result, error) {
		output, err := s.Map(ctx, "mapping", spec.Mapping)
		if err == nil && spec.Function != nil {
			if err = s.Given(ctx, output); err == nil {
				output, err = functions.Call(ctx, s, "function", spec.Function, output)
			}
		}
		if err != nil {
			return step.Result{}, err
		}
		return step.Result{Output: output}, spec.OutputSchema.Require(output, "invalid_output", "the output")
	})
}
