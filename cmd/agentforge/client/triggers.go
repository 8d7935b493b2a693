package client

import (
	"context"

	"agentforge/functions/api/wire"
)

// Triggers lists the triggers of a workflow's active version.
func (c *Client) Triggers(ctx context.Context, name string) (*wire.List[wire.Trigger], error) {
	return call[wire.List[wire.Trigger]](ctx, c, get(nil, "workflows", name, "triggers"))
}
