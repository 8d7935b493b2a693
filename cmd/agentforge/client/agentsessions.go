package client

import (
	"context"
	"net/http"

	"agentforge/functions/api/wire"
	"agentforge/shared/sessions"
)

// AgentSessions lists a page of the agents' sessions. Name and key may be "".
func (c *Client) AgentSessions(ctx context.Context, name, key, after string) (*wire.List[sessions.AgentSession], error) {
	query := fields{"name": name, "key": key, "after": after, "limit": "200"}
	return call[wire.List[sessions.AgentSession]](ctx, c, request{method: http.MethodGet, path: []string{"agent-sessions"}, query: query})
}

// AgentSession returns one.
func (c *Client) AgentSession(ctx context.Context, id string) (*sessions.AgentSession, error) {
	return call[sessions.AgentSession](ctx, c, request{method: http.MethodGet, path: []string{"agent-sessions", id}})
}

// Turns lists all of a session's turns.
func (c *Client) Turns(ctx context.Context, id string) ([]sessions.SessionTurn, error) {
	all := []sessions.SessionTurn{}
	for query := (fields{"limit": "200"}); ; {
		page, err := call[wire.List[sessions.SessionTurn]](ctx, c, request{method: http.MethodGet, path: []string{"agent-sessions", id, "turns"}, query: query})
		if err != nil {
			return nil, err
		}
		if all, query["after"] = append(all, page.Items...), page.Next; page.Next == "" {
			return all, nil
		}
	}
}

// DeleteAgentSession deletes a session and its turns.
func (c *Client) DeleteAgentSession(ctx context.Context, id string) (*sessions.AgentSession, error) {
	return call[sessions.AgentSession](ctx, c, request{method: http.MethodDelete, path: []string{"agent-sessions", id}})
}
