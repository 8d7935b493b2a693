package signin

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"agentforge/functions/browser"
	"agentforge/shared/auth"
	"agentforge/shared/auth/sso"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/secret"
	"agentforge/shared/store"
	"agentforge/shared/workspace"
)

const (
	flowCookie   = "agentforge_oidc"
	flowLifetime = 10 * time.Minute
)

// Provider is a workspace's OIDC provider, as far as anyone may know of it.
type Provider struct {
	Label       string `json:"label"`
	URL         string `json:"url" doc:"Send the browser here. A parameter next, a path under the server's root, says where it goes afterwards."`
	RedirectURI string `json:"redirect_uri" doc:"What must be registered at the provider."`
}

func oidcPath(workspace, page string) string { return "/oidc/" + workspace + "/" + page }

// settings returns nil for a workspace that has no provider, or does not exist.
func (p Pages) settings(ctx context.Context, name string) (*workspace.OIDC, error) {
	if known, err := auth.FindWorkspace(ctx, store.NewSession(p.Members.Table), name); known == nil {
		return nil, err
	}
	config, err := p.Registry.Config(ctx, name, "")
	if err != nil {
		// A broken file is not for strangers to read, and must not keep out the admin who would mend it.
		slog.WarnContext(ctx, "the workspace file cannot be read, so there is no OIDC sign-in", "workspace", name, "error", err)
		return nil, nil
	}
	return config.OIDC, nil
}

// Provider returns a workspace's provider, or nil.
func (p Pages) Provider(r *http.Request, name string) (*Provider, error) {
	settings, err := p.settings(r.Context(), name)
	if settings == nil {
		return nil, err
	}
	return &Provider{settings.Name(), browser.Address(r, oidcPath(name, "start")).String(), browser.Address(r, oidcPath(name, "callback")).String()}, nil
}

func (p Pages) client(r *http.Request, shown *content) (client sso.Client, err error) {
	shown.Workspace = r.PathValue("workspace")
	settings, err := p.settings(r.Context(), shown.Workspace)
	if settings == nil {
		return client, cmp.Or[error](err, fault.New(fault.Validation, "not_found", "this workspace has no OIDC provider; an admin can add oidc to %s", workspace.FileName))
	}
	client = sso.Client{OIDC: *settings, RedirectURL: browser.Address(r, oidcPath(shown.Workspace, "callback")).String()}
	secrets, err := secret.Load(r.Context(), p.Secrets, shown.Workspace, secret.Names(settings.ClientSecret))
	if err == nil {
		client.Secret, err = secrets.Expand(settings.ClientSecret)
	}
	return client, err
}

// startOIDC keeps the flow in the browser, so that a stranger's GET stores nothing.
func (p Pages) startOIDC(w http.ResponseWriter, r *http.Request, shown *content) error {
	client, err := p.client(r, shown)
	if err != nil {
		return err
	}
	flow := sso.NewFlow()
	address, err := client.Start(r.Context(), flow)
	if err != nil {
		return err
	}
	kept := url.Values{"state": {flow.State}, "nonce": {flow.Nonce}, "verifier": {flow.Verifier}, "next": {r.FormValue("next")}}
	http.SetCookie(w, browser.Cookie(r, flowCookie, kept.Encode(), oidcPath(shown.Workspace, "callback"), flowLifetime))
	w.Header().Set("Location", address)
	return nil
}

func (p Pages) finishOIDC(w http.ResponseWriter, r *http.Request, shown *content) error {
	client, err := p.client(r, shown)
	if err != nil {
		return err
	}
	var kept url.Values
	if cookie, err := r.Cookie(flowCookie); err == nil {
		kept, _ = url.ParseQuery(cookie.Value) // what cannot be read has no state
	}
	flow := sso.Flow{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	switch issuer := r.FormValue("iss"); {
	case !auth.Same(flow.State, r.FormValue("state")) || (issuer != "" && issuer != client.Issuer):
		return auth.Forbidden("this sign-in was not begun in this browser, or took more than %.0f minutes; begin again", flowLifetime.Minutes())
	case r.FormValue("error") != "":
		return auth.Forbidden("the provider did not sign you in: %s", jsonvalue.Shorten(r.FormValue("error")+" "+r.FormValue("error_description"), 300))
	}
	who, err := client.Finish(r.Context(), flow, r.FormValue("code"))
	if err != nil {
		return err
	}
	session, err := p.Members.Admit(r.Context(), shown.Workspace, who, browser.Source(r))
	if err == nil {
		enter(w, r, session, kept.Get("next"))
	}
	return err
}
