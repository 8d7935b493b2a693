package workspace

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"

	"agentforge/shared/finding"
)

// OIDC is the OpenID Connect provider through which people may sign in.
type OIDC struct {
	At           finding.Position
	Issuer       string `json:"issuer" required:"give the provider's issuer, such as https://login.example.com" doc:"The provider's issuer, such as https://login.example.com."`
	ClientID     string `json:"client_id" required:"give the id under which AgentForge is registered at the provider" doc:"The id under which AgentForge is registered at the provider."`
	ClientSecret string `json:"client_secret" kind:"secret" doc:"The client's secret, as {{secret.OIDC_NAME}}."`
	// Label is what the sign-in page calls the provider.
	Label       string     `json:"label" default:"single sign-on" doc:"What the sign-in page calls the provider."`
	Scopes      []string   `json:"scopes" doc:"Scopes to ask for beside openid, email and profile."`
	GroupsClaim string     `json:"groups_claim" default:"groups" doc:"The claim that lists a person's groups."`
	Roles       GroupRoles `json:"roles" required:"list the groups that have each role, such as roles: {admin: [platform]}" doc:"The groups that have each role."`
}

// GroupRoles lists the groups that have each role.
type GroupRoles struct {
	// Owner is only here to be refused with a reason.
	Owner    []string `json:"owner" doc:"Is refused: an owner is invited by an owner."`
	Admin    []string `json:"admin" doc:"The groups whose members are admins."`
	Editor   []string `json:"editor" doc:"The groups whose members are editors."`
	Runner   []string `json:"runner" doc:"The groups whose members are runners."`
	Approver []string `json:"approver" doc:"The groups whose members are approvers."`
	Viewer   []string `json:"viewer" doc:"The groups whose members are viewers."`
}

// GroupsOf returns the groups that have a role. None makes an owner, since an admin may write this file.
func (r GroupRoles) GroupsOf(role string) []string {
	return map[string][]string{"admin": r.Admin, "editor": r.Editor, "runner": r.Runner, "approver": r.Approver, "viewer": r.Viewer}[role]
}

// Name is what people are told the provider is.
func (o OIDC) Name() string { return cmp.Or(o.Label, "single sign-on") }

// Claim names the claim that lists a person's groups.
func (o OIDC) Claim() string { return cmp.Or(o.GroupsClaim, "groups") }

// AllScopes is what is asked of the provider.
func (o OIDC) AllScopes() []string {
	return slices.Compact(slices.Sorted(slices.Values(append([]string{"openid", "email", "profile"}, o.Scopes...))))
}

// The function that faces the world may read only secrets whose names start so.
var clientSecretReference = regexp.MustCompile(`^\{\{\s*secrets?\.OIDC_\w*\s*\}\}$`)

func (o *OIDC) check(report finding.Report) {
	if o == nil {
		return
	}
	issuer, err := url.Parse(o.Issuer)
	isSafe := err == nil && issuer.Host != "" &&
		(issuer.Scheme == "https" || (issuer.Scheme == "http" && (issuer.Hostname() == "localhost" || net.ParseIP(issuer.Hostname()).IsLoopback())))
	if o.Issuer != "" && !isSafe {
		report.Error(o.At, "invalid_value", "the issuer of oidc is not an https address", "write it as the provider does, such as https://login.example.com")
	}
	if o.ClientSecret != "" && !clientSecretReference.MatchString(o.ClientSecret) {
		report.Error(o.At, "invalid_value", "the client_secret of oidc is not a reference to a secret whose name starts with OIDC_",
			`write "{{secret.OIDC_CLIENT_SECRET}}", and store it with agentforge secrets set OIDC_CLIENT_SECRET`)
	}
	if o.Roles.Owner != nil {
		report.Error(o.At, "invalid_value", "no group of oidc can have the role owner", "map it to admin; an owner is invited by an owner, and has a password")
	}
	if r := o.Roles; len(slices.Concat(r.Owner, r.Admin, r.Editor, r.Runner, r.Approver, r.Viewer)) == 0 {
		report.Warn(o.At, "no_effect", "no group of oidc has a role, so nobody can sign in through it", "list groups under roles")
	}
}
