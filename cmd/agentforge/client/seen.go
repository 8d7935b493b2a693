package client

import (
	"context"
	"net/http"

	"agentforge/functions/api/wire"
	"agentforge/shared/seen"
)

// Seen lists all the keys that a workflow's maps have taken.
func (c *Client) Seen(ctx context.Context, workflow string) ([]seen.Sighting, error) {
	all := []seen.Sighting{}
	for query := (fields{"limit": "200"}); ; {
		page, err := call[wire.List[seen.Sighting]](ctx, c, request{method: http.MethodGet, path: []string{"workflows", workflow, "seen"}, query: query})
		if err != nil {
			return nil, err
		}
		if all, query["after"] = append(all, page.Items...), page.Next; page.Next == "" {
			return all, nil
		}
	}
}

// ForgetSeen forgets a key for one map, or with "" for all, and returns what was forgotten.
func (c *Client) ForgetSeen(ctx context.Context, workflow, key, node string) (*wire.List[seen.Sighting], error) {
	query := fields{"key": key, "node": node}
	return call[wire.List[seen.Sighting]](ctx, c, request{method: http.MethodDelete, path: []string{"workflows", workflow, "seen"}, query: query})
}
