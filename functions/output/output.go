// Package output runs output nodes. A machine's last state calls it too, to end the run.
package output

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// New returns the function.
func New(env *step.Env) *step.Function { return step.NewFunction(env, handle) }

func handle(ctx context.Context, s *step.Step, spec *nodes.Output) (step.Result, error) {
	output, err := value(ctx, s, spec)
	if err != nil {
		return step.Result{}, err
	}
	return step.Result{Output: output}, spec.OutputSchema.Require(output, "invalid_output", "the output")
}

func value(ctx context.Context, s *step.Step, spec *nodes.Output) (any, error) {
	if spec.Mapping != nil {
		return s.Map(ctx, spec.Mapping)
	}
	incoming, err := s.Incoming(ctx)
	return incoming.Merged(), err
}
