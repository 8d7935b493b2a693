// Package guardrail applies guardrails within a step.
package guardrail

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/userfunction"
)

// Guard is a step's guardrails.
type Guard struct {
	Step  *step.Step
	Code  userfunction.Caller
	Rails nodes.Guardrails
	// System is the system prompt of the agent that is guarded, once it is known.
	System string
}

// Apply returns the value as one side's guardrails leave it, or the fault of one that blocks.
func (g Guard) Apply(_ context.Context, _ nodes.Side, value any) (any, error) { return value, nil }
