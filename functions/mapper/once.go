package mapper

import (
	"context"
	"fmt"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/seen"
	"agentforge/shared/step"
)

// mostCandidates bounds the list of a map with once_per, since each of its keys costs a read.
const mostCandidates = 1000

// unseenOf returns the items that no other run has taken, up to max_items. The rest are left for a later run.
func unseenOf(ctx context.Context, s *step.Step, spec *nodes.Map, items []any) ([]any, error) {
	if len(items) > mostCandidates {
		return nil, fault.New(fault.Validation, "too_many_items", "there are %d items, and once_per looks at up to %d", len(items), mostCandidates)
	}
	scope, err := s.Scope(ctx)
	if err != nil {
		return nil, err
	}
	var keys []string
	byKey := map[string]any{}
	for i, item := range items {
		scope[nodes.ItemRoot] = item
		setting := fmt.Sprintf("once_per, for item %d", i)
		value, err := spec.OncePer.Value(ctx, scope)
		if err != nil {
			return nil, step.ExpressionFault(setting, err)
		}
		key, _ := nodes.KeyText(value)
		if key == "" || len(key) > seen.MaxKeyBytes {
			return nil, fault.New(fault.Validation, "invalid_items", "%s: a key has 1 to %d bytes, and this is %s",
				setting, seen.MaxKeyBytes, jsonvalue.Shorten(jsonvalue.Text(value), 100))
		}
		if _, repeated := byKey[key]; !repeated {
			keys, byKey[key] = append(keys, key), item
		}
	}
	taken, err := s.TakeUnseen(ctx, keys, spec.MostItems())
	unseen := make([]any, len(taken))
	for i, key := range taken {
		unseen[i] = byKey[key]
	}
	return unseen, err
}
