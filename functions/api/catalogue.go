package api

import (
	"context"
	"net/http"

	"agentforge/shared/auth"
	"agentforge/shared/workspace"
)

func (s server) addCatalogue() {
	route(s, auth.View, operation("get-catalogue", http.MethodGet, "/catalogue", "List the models, tools and queues that a definition may name"),
		func(ctx context.Context, caller auth.Principal, _ *struct{}) (*reply[workspace.Catalogue], error) {
			config, err := s.Versions.Catalogue(ctx, caller.Workspace, "")
			if err != nil {
				return nil, err
			}
			return ok(config.Catalogue(), nil)
		})
}
