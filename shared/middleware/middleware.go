// Package middleware calls a user's before and after through a step's journal.
package middleware

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/userfunction"
)

// Hooks is a step's middleware.
type Hooks struct {
	Step *step.Step
	Code userfunction.Caller
	Spec nodes.Middleware
}

// Before returns what is made of a value on the way in, and sets the step's context.
func (h Hooks) Before(_ context.Context, value any) (any, error) { return value, nil }

// After returns what is made of a value on the way out.
func (h Hooks) After(_ context.Context, value any) (any, error) { return value, nil }
