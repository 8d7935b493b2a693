package api

import (
	"cmp"
	"context"
	"net/http"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
)

type keyPath struct {
	ID string `path:"key_id" maxLength:"200"`
}

func (s server) addKeys() {
	route(s, auth.Administer, creation("create-key", "/keys", "Create an API key for this workspace"),
		func(ctx context.Context, caller auth.Principal, in *struct{ Body wire.NewKey }) (*reply[wire.IssuedKey], error) {
			// Most keys are for programs that start runs, which should neither change a workflow nor approve their own work.
			wanted := auth.Key{Name: in.Body.Name, Role: cmp.Or(in.Body.Role, auth.Runner), ExpiresAt: in.Body.ExpiresAt.UTC()}
			made, key, err := s.Keys.Create(ctx, caller, wanted)
			return ok(wire.IssuedKey{Key: made, Secret: key, Workspace: caller.Workspace}, err)
		})
	route(s, auth.Administer, operation("list-keys", http.MethodGet, "/keys", "List the API keys, oldest first"),
		func(ctx context.Context, caller auth.Principal, in *Paging) (*reply[wire.List[auth.Key]], error) {
			all, err := s.Keys.List(ctx, caller.Workspace)
			return pageOfSorted(all, *in, func(k auth.Key) string { return k.CreatedAt.Format("20060102150405.000000") + k.ID }, err)
		})
	route(s, auth.Administer, operation("revoke-key", http.MethodDelete, "/keys/{key_id}", "Revoke an API key"),
		func(ctx context.Context, caller auth.Principal, in *keyPath) (*reply[auth.Key], error) {
			return ok(s.Keys.Revoke(ctx, caller, in.ID))
		})
}
