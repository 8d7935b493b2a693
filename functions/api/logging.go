package api

import (
	"context"

	"agentforge/shared/logs"
)

func (p RunPath) run() string { return p.RunID }

// logging names the caller's workspace in a request's lines of the log, and the run if the request is about one.
func logging(ctx context.Context, request any) context.Context {
	if about, is := request.(interface{ run() string }); is {
		ctx = logs.With(ctx, "run", about.run())
	}
	return logs.With(ctx, "workspace", principalOf(ctx).Workspace)
}
