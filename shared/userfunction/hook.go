package userfunction

import (
	"context"
	"maps"

	"agentforge/shared/code"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// Hook is Call for one of a middleware's functions. What that does to the context holds for the rest of the step.
func (c Caller) Hook(ctx context.Context, s *step.Step, name string, function *nodes.Function, hook string, value any) (any, error) {
	shared, err := s.Context(ctx)
	if err != nil {
		return nil, err
	}
	job := code.Job{Entry: hook, Arguments: []any{value, shared}, KeepsLast: true}
	result, err := c.call(ctx, s, name, function, job, map[string]any{"hook": hook, "value": value, "context": shared})
	if err != nil {
		return nil, err
	}
	left := map[string]any{"value": value, "context": shared}
	changes, isObject := result.(map[string]any)
	if pair, _ := result.([]any); function.Lambda == "" && len(pair) == 2 {
		changes, isObject = map[string]any{"value": pair[0], "context": pair[1]}, true
	}
	maps.Copy(left, changes)
	changed, isContext := left["context"].(map[string]any)
	if (!isObject && result != nil) || len(left) != 2 || !isContext {
		return nil, fault.New(fault.Fatal, code.Failed,
			`the response of lambda.%s to %s cannot be used; return {"value": ..., "context": {...}}, without what stays as it is`, function.Lambda, hook)
	}
	if jsonvalue.Text(changed) != jsonvalue.Text(shared) {
		err = s.SetContext(ctx, changed)
	}
	return left["value"], err
}
