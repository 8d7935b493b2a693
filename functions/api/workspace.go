package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
)

func (s server) addWorkspace() {
	route(s, auth.Administer, huma.Operation{
		OperationID: "apply-workspace", Method: http.MethodPut, Path: "/workspace", Summary: "Replace the workspace's tools and models",
		Description: "The body is the workspace file, YAML or JSON.",
	}, s.apply)
	route(s, auth.Administer, huma.Operation{
		OperationID: "create-key", Method: http.MethodPost, Path: "/keys", DefaultStatus: http.StatusCreated, Summary: "Create an API key for this workspace",
	}, s.createKey)
	route(s, auth.Own, huma.Operation{
		OperationID: "create-link", Method: http.MethodPost, Path: "/executions/{run_id}/nodes/{node_id}/links", DefaultStatus: http.StatusCreated,
		Summary: "Create a link with which one person can answer this wait, with no key",
	}, s.createLink)
}

type applyRequest struct {
	DryRun  bool   `query:"dry_run" doc:"Only say what would change."`
	RawBody []byte `contentType:"application/yaml"`
}

func (s server) apply(ctx context.Context, caller auth.Principal, in *applyRequest) (*reply[wire.Applied], error) {
	changes, findings, err := s.Applied.Apply(ctx, caller.Workspace, caller.Name, in.RawBody, in.DryRun)
	return ok(wire.Applied{Changes: changes, Findings: findings}, err)
}

func (s server) createKey(ctx context.Context, caller auth.Principal, in *struct{ Body wire.NewKey }) (*reply[wire.Key], error) {
	key, err := s.Keys.Create(ctx, auth.Principal{Workspace: caller.Workspace, Name: in.Body.Name, Role: auth.Runner}, caller.Name)
	return ok(wire.Key{Key: key, Name: in.Body.Name, Workspace: caller.Workspace}, err)
}

type linkRequest struct {
	RunPath
	Node string `path:"node_id" maxLength:"200"`
	Body wire.NewLink
}

func (s server) createLink(ctx context.Context, caller auth.Principal, in *linkRequest) (*reply[wire.Link], error) {
	wait, err := s.Runs.OpenWaitOf(ctx, in.ref(caller), in.Node, in.Body.WaitID)
	if err != nil {
		return nil, err
	}
	link := s.Links.To(in.ref(caller), wait.WaitHead, wait.Serial, in.Body.Recipient, "")
	token, err := s.Links.Sign(ctx, link)
	return ok(wire.Link{Path: "/approve/" + token, ExpiresAt: time.Unix(link.Expires, 0).UTC()}, err)
}
