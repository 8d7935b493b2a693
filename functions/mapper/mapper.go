// Package mapper runs map nodes.
package mapper

import (
	"context"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// New returns the function.
func New(env *step.Env) *step.Function { return step.NewFunction(env, handle) }

func handle(ctx context.Context, s *step.Step, spec *nodes.Map) (step.Result, error) {
	results, err := s.Fork(ctx, func(ctx context.Context) ([]any, error) { return itemsOf(ctx, s, spec) })
	items, errors := make([]any, len(results)), []any{}
	for i, result := range results {
		if items[i] = result.Output; result.Error != nil {
			errors = append(errors, map[string]any{"index": i, "code": result.Error.Code, "message": result.Error.Message})
		}
	}
	return step.Result{Output: map[string]any{"items": items, "errors": errors}}, err
}

func itemsOf(ctx context.Context, s *step.Step, spec *nodes.Map) ([]any, error) {
	value, err := s.Map(ctx, "items", spec.Items)
	items, isList := value.([]any)
	switch {
	case err != nil:
		return nil, err
	case !isList:
		return nil, fault.New(fault.Validation, "invalid_items", "items must give a list, not %s", jsonvalue.Shorten(jsonvalue.Text(value), 100))
	case spec.OncePer.Template != nil:
		return unseenOf(ctx, s, spec, items)
	case len(items) > spec.MostItems():
		return nil, fault.New(fault.Validation, "too_many_items", "there are %d items, and max_items is %d", len(items), spec.MostItems())
	}
	return items, nil
}
