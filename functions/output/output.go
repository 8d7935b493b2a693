// Package output runs output nodes. A machine's last state calls it too, to end the run.
package output

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// New returns the function.
func New(env *step.Env) *step.Function { return step.NewFunction(env, Handle) }

// Handle makes the output.
func Handle(ctx context.Context, s *step.Step, spec *nodes.Output) (step.Result, error) {
	output, err := s.Map(ctx, "mapping", spec.Mapping)
	if err != nil {
		return step.Result{}, err
	}
	return step.Result{Output: output}, spec.OutputSchema.Require(output, "invalid_output", "the output")
}
