// Package retry runs retry nodes.
package retry

import (
	"context"

	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// New returns the function.
func New(env *step.Env) *step.Function { return step.NewFunction(env, handle) }

// handle counts by the visit, so a duplicate delivery uses up no retry.
func handle(_ context.Context, s *step.Step, spec *nodes.Retry) (step.Result, error) {
	port := graph.Again
	if s.ID.Visit > spec.MaxRetries {
		port = nodes.PortExhausted
	}
	return step.Result{Port: port, Output: map[string]any{"count": min(s.ID.Visit, spec.MaxRetries)}}, nil
}
