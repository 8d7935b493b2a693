package around

import (
	"context"
	"fmt"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/tools"
)

// rerunner returns what runs before again, on the same message and on the context as it left it. It is nil unless the node asks for that.
func (a *Agent) rerunner(box tools.Box, spec *nodes.Acting) func(context.Context) error {
	if !box.Step.Settings.RetryPolicy.RerunsMiddleware() || !spec.Middleware.Has(nodes.WayIn) {
		return nil
	}
	hooks, round := a.wrapper.hooks, 1
	return func(ctx context.Context) error {
		round++
		box.Round = fmt.Sprintf("-%d", round)
		hooks.Round = box.Round
		made, err := hooks.Before(ctx, a.message)
		if err == nil {
			err = a.Reword(ctx, box, spec, jsonvalue.Text(made))
			a.wrapper.guard.System = a.System
		}
		return err
	}
}
