package client

import (
	"context"

	"agentforge/shared/drafting"
)

// StartDraft asks the builder for a draft. configPath is the workspace file, for an embedded runtime.
func (c *Client) StartDraft(ctx context.Context, request drafting.Request, configPath string) (*drafting.Draft, error) {
	return call[drafting.Draft](ctx, c, post(request, configHeader(configPath), "drafts"))
}

// Draft returns a request to the builder.
func (c *Client) Draft(ctx context.Context, id string) (*drafting.Draft, error) {
	return call[drafting.Draft](ctx, c, get(nil, "drafts", id))
}
