package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/auth/members"
)

// hostRoute adds an operation for the owners of the default workspace.
func hostRoute[In, Out any](s server, op huma.Operation, handle func(context.Context, auth.Principal, *In) (*reply[Out], error)) {
	op.Description = "Only in the workspace " + auth.DefaultWorkspace + "."
	route(s, auth.Own, op, func(ctx context.Context, caller auth.Principal, in *In) (*reply[Out], error) {
		if err := caller.RequireHost(op.Method + " " + op.Path); err != nil {
			return nil, err
		}
		return handle(ctx, caller, in)
	})
}

func (s server) addWorkspaces() {
	hostRoute(s, creation("create-workspace", "/workspaces", "Create a workspace, and get its owner's key and link"), s.createWorkspace)
	hostRoute(s, operation("list-workspaces", http.MethodGet, "/workspaces", "List the workspaces"),
		func(ctx context.Context, _ auth.Principal, in *Paging) (*reply[wire.List[*auth.Workspace]], error) {
			all, err := auth.ListWorkspaces(ctx, s.Keys.Table)
			return pageOfSorted(all, *in, func(w *auth.Workspace) string { return w.Name }, err)
		})
	hostRoute(s, operation("change-workspace", http.MethodPatch, "/workspaces/{workspace}", "Say whether a workspace may register programs"), s.changeWorkspace)
}

func (s server) createWorkspace(ctx context.Context, caller auth.Principal, in *struct{ Body wire.NewWorkspace }) (*reply[wire.CreatedWorkspace], error) {
	made, key, err := s.Keys.CreateWorkspace(ctx, caller, auth.Workspace{Name: in.Body.Name, Programs: in.Body.Programs})
	if err != nil {
		return nil, err
	}
	created := wire.CreatedWorkspace{Workspace: made, Key: key}
	// The key is shown only now, and can make another link, so no failure here may lose it.
	if owner, err := s.Keys.Authenticate(ctx, key); err == nil {
		if _, token, err := s.members().Invite(ctx, owner, members.Invitation{Role: auth.Owner}); err == nil {
			created.URL = joinURL(ctx, token)
		}
	}
	return ok(created, nil)
}

type workspaceChangeRequest struct {
	Name string `path:"workspace" maxLength:"200"`
	Body wire.WorkspaceSettings
}

func (s server) changeWorkspace(ctx context.Context, caller auth.Principal, in *workspaceChangeRequest) (*reply[*auth.Workspace], error) {
	return ok(s.Keys.AllowPrograms(ctx, caller, in.Name, in.Body.Programs, func() error { return s.Applied.RequireNoPrograms(ctx, in.Name) }))
}
