// Package sso signs people in through a workspace's OpenID Connect provider, by the code flow with PKCE.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"agentforge/shared/auth"
	"agentforge/shared/auth/members"
	"agentforge/shared/fault"
	"agentforge/shared/workspace"
)

// patience is for each request to the provider. A sign-in makes four, and API Gateway waits 29 seconds.
const patience = 6 * time.Second

// Flow is the secrets of one sign-in, which the browser keeps until it returns.
type Flow struct {
	State, Nonce, Verifier string
}

// NewFlow returns fresh secrets.
func NewFlow() Flow { return Flow{rand.Text(), rand.Text(), oauth2.GenerateVerifier()} }

// Client is a workspace's registration at its provider.
type Client struct {
	workspace.OIDC
	// Secret is the value of the client's secret. A public client has none.
	Secret string
	// RedirectURL must be this workspace's alone, or another's provider could be handed its codes.
	RedirectURL string
}

// failed keeps what the provider said for the log, since whoever sees the fault has not signed in.
func (c Client) failed(ctx context.Context, what string, cause error) error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](cause); ok {
		cause = errors.New(refused.Response.Status + " " + refused.ErrorCode) // its body may echo the request
	}
	slog.WarnContext(ctx, "an OIDC sign-in failed", "issuer", c.Issuer, "error", cause)
	return fault.New(fault.Fatal, "oidc_failed", "%s; the server's log has the cause", what)
}

func (c Client) discover(ctx context.Context) (context.Context, *oidc.Provider, *oauth2.Config, error) {
	ctx = oidc.ClientContext(ctx, &http.Client{Timeout: patience})
	provider, err := oidc.NewProvider(ctx, c.Issuer)
	if err != nil {
		return ctx, nil, nil, c.failed(ctx, "the provider cannot be reached, or oidc.issuer is not its exact name", err)
	}
	return ctx, provider, &oauth2.Config{
		ClientID: c.ClientID, ClientSecret: c.Secret, Endpoint: provider.Endpoint(), RedirectURL: c.RedirectURL, Scopes: c.AllScopes(),
	}, nil
}

// Start returns the address at which the person signs in.
func (c Client) Start(ctx context.Context, flow Flow) (string, error) {
	_, _, config, err := c.discover(ctx)
	if err != nil {
		return "", err
	}
	return config.AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)), nil
}

// Finish returns who has signed in, from the code that they came back with. The caller has compared the state.
func (c Client) Finish(ctx context.Context, flow Flow, code string) (who members.Identity, _ error) {
	ctx, provider, config, err := c.discover(ctx)
	if err != nil {
		return who, err
	}
	tokens, err := config.Exchange(ctx, code, oauth2.VerifierOption(flow.Verifier))
	if err != nil {
		return who, c.failed(ctx, "the provider did not take the code: it is used up, or oidc.client_secret is wrong", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.VerifierContext(ctx, &oidc.Config{ClientID: c.ClientID}).Verify(ctx, signed)
	if err == nil && (!auth.Same(token.Nonce, flow.Nonce) || token.Subject == "") {
		err = errors.New("the ID token has another nonce, or no subject")
	}
	claims := map[string]any{}
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		return who, c.failed(ctx, "the provider's ID token is not valid", err)
	}
	// Some providers keep these out of the ID token.
	if (claims["email"] == nil || claims[c.Claim()] == nil) && provider.UserInfoEndpoint() != "" {
		more, err := userInfo(ctx, provider, tokens, token.Subject)
		if err != nil {
			return who, c.failed(ctx, "the provider did not say who you are", err)
		}
		maps.Copy(more, claims)
		claims = more
	}
	if verified := claims["email_verified"]; verified == false || verified == "false" {
		return who, auth.Forbidden("the provider has not verified your email address; verify it there first")
	}
	who = members.Identity{Issuer: token.Issuer, Subject: token.Subject, Groups: texts(claims[c.Claim()])}
	who.Email, _ = claims["email"].(string)
	who.Role = c.roleOf(who.Groups)
	return who, nil
}

func userInfo(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, subject string) (map[string]any, error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil || info.Subject != subject {
		return nil, cmp.Or(err, errors.New("the user info is of another subject"))
	}
	claims := map[string]any{}
	return claims, info.Claims(&claims)
}

// texts reads a claim that is one text, or a list of them.
func texts(claim any) (all []string) {
	list, isList := claim.([]any)
	if !isList {
		list = []any{claim}
	}
	for _, item := range list {
		if text, _ := item.(string); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// roleOf returns the highest role of the groups, or "".
func (c Client) roleOf(groups []string) auth.Role {
	for _, role := range auth.Roles {
		if slices.ContainsFunc(c.Roles.GroupsOf(string(role)), func(group string) bool { return slices.Contains(groups, group) }) {
			return role
		}
	}
	return ""
}
