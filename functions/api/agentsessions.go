package api

import (
	"context"
	"net/http"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/sessions"
)

// AgentSessionPath names an agent's session. Those under /sessions are of sign-in.
type AgentSessionPath struct {
	ID string `path:"session_id" maxLength:"200"`
}

func (p AgentSessionPath) ref(caller auth.Principal) sessions.Ref {
	return sessions.Ref{Workspace: caller.Workspace, ID: p.ID}
}

type listAgentSessionsRequest struct {
	Paging
	Name string `query:"name" maxLength:"200" doc:"The workflow's, or the one that the sessions were given."`
	Key  string `query:"key" doc:"With name: only the session that has this key."`
}

type listTurnsRequest struct {
	AgentSessionPath
	Paging
}

func (s server) addAgentSessions() {
	kept := sessions.Store{Table: s.Runs.Table, Now: s.Runs.Now}
	route(s, auth.View, operation("list-agent-sessions", http.MethodGet, "/agent-sessions", "List the agents' sessions"),
		func(ctx context.Context, caller auth.Principal, in *listAgentSessionsRequest) (*reply[wire.List[sessions.AgentSession]], error) {
			if in.Key == "" {
				return page(kept.List(ctx, caller.Workspace, in.Name, in.After, in.Limit))
			}
			if in.Name == "" {
				return nil, fault.New(fault.Validation, "invalid_request", "a key needs a name: the workflow's, or the one that its sessions were given")
			}
			found, err := kept.Find(ctx, caller.Workspace, in.Name, in.Key)
			return page(found, "", err)
		})
	route(s, auth.View, operation("get-agent-session", http.MethodGet, "/agent-sessions/{session_id}", "Get an agent's session"),
		func(ctx context.Context, caller auth.Principal, in *AgentSessionPath) (*reply[sessions.AgentSession], error) {
			return ok(kept.Get(ctx, in.ref(caller)))
		})
	route(s, auth.View, operation("list-turns", http.MethodGet, "/agent-sessions/{session_id}/turns", "Read a session's turns, thread by thread"),
		func(ctx context.Context, caller auth.Principal, in *listTurnsRequest) (*reply[wire.List[*sessions.SessionTurn]], error) {
			return page(kept.Turns(ctx, in.ref(caller), in.After, in.Limit))
		})
	route(s, auth.Edit, operation("delete-agent-session", http.MethodDelete, "/agent-sessions/{session_id}", "Delete a session and its turns"),
		func(ctx context.Context, caller auth.Principal, in *AgentSessionPath) (*reply[sessions.AgentSession], error) {
			return ok(kept.Delete(ctx, in.ref(caller), caller.Author()))
		})
}
