package api

import (
	"context"
	"net/http"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/seen"
)

type listSeenRequest struct {
	WorkflowPath
	Paging
}

type forgetSeenRequest struct {
	WorkflowPath
	Key  string `query:"key" required:"true" minLength:"1" maxLength:"1000"`
	Node string `query:"node" maxLength:"1000" doc:"Only for this map. By default for all."`
}

func (s server) addSeen() {
	route(s, auth.View, operation("list-seen", http.MethodGet, "/workflows/{name}/seen", "List the keys that a workflow's maps have taken with once_per"),
		func(ctx context.Context, caller auth.Principal, in *listSeenRequest) (*reply[wire.List[*seen.Sighting]], error) {
			if _, err := s.Versions.Head(ctx, caller.Workspace, in.Name); err != nil {
				return nil, err
			}
			return page(seen.Keys{Workspace: caller.Workspace, Workflow: in.Name}.List(ctx, s.Runs.Table, in.After, in.Limit))
		})
	route(s, auth.Edit, operation("forget-seen", http.MethodDelete, "/workflows/{name}/seen", "Forget a key, so that the next run takes its item again"),
		func(ctx context.Context, caller auth.Principal, in *forgetSeenRequest) (*reply[wire.List[*seen.Sighting]], error) {
			if _, err := s.Versions.Head(ctx, caller.Workspace, in.Name); err != nil {
				return nil, err
			}
			gone, err := seen.Keys{Workspace: caller.Workspace, Workflow: in.Name}.Forget(ctx, s.Runs.Table, in.Key, in.Node, caller.Author(), s.Runs.Now())
			return page(gone, "", err)
		})
}
