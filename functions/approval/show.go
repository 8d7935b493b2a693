package approval

import (
	"context"
	"slices"

	"agentforge/shared/expr"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// show gives each value under the expression that names it.
func show(ctx context.Context, s *step.Step, spec *nodes.Approval, incoming step.Values, scope expr.Scope) (shown map[string]any, err error) {
	if len(spec.Display.Show) == 0 {
		shown = slices.DeleteFunc(slices.Clone(incoming), func(value step.Value) bool {
			return value.IsFrom(nodes.InputType) && !nodes.Rewrites(value.Maker.Spec)
		}).ByName()
		shown["workflow.input"], err = s.Input(ctx)
		return shown, err
	}
	shown = map[string]any{}
	for _, item := range spec.Display.Show {
		if shown[item.Label], err = item.Value(ctx, scope); err != nil {
			return nil, step.ExpressionFault("display.show", err)
		}
	}
	return shown, nil
}
