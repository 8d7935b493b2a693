package registry

import (
	"context"
	"slices"
	"strings"

	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/store"
	"agentforge/shared/workspace"
)

// programsOf lists the settings that run code with the server's own rights, or call what all workspaces share. Config may be nil.
func programsOf(config *workspace.Config) (paths []string) {
	if config == nil {
		return nil
	}
	for name, server := range config.Servers {
		if server.Command != "" {
			paths = append(paths, "mcp_servers."+name)
		}
	}
	for name := range config.Commands {
		paths = append(paths, "commands."+name)
	}
	for name := range config.Lambdas {
		paths = append(paths, "lambdas."+name)
	}
	for name := range config.Queues {
		paths = append(paths, "queues."+name)
	}
	slices.Sort(paths)
	return paths
}

// RequireNoPrograms refuses a workspace whose applied file has programs.
func (r *Registry) RequireNoPrograms(ctx context.Context, name string) error {
	config, err := r.Applied(ctx, name)
	if programs := programsOf(config); err == nil && len(programs) > 0 {
		return fault.New(fault.Validation, "invalid_request",
			"%s has programs registered (%s); its admin must apply a file without them first", name, strings.Join(programs, ", "))
	}
	return err
}

// checkPrograms keeps a workspace's admin from reading the other workspaces through a program.
// It returns the workspace if its setting was needed.
func checkPrograms(ctx context.Context, session *store.Session, name string, config *workspace.Config) (*auth.Workspace, error) {
	programs := programsOf(config)
	if len(programs) == 0 {
		return nil, nil
	}
	if known, err := auth.FindWorkspace(ctx, session, name); err != nil || (known != nil && known.Programs) {
		return known, err
	}
	return nil, auth.Forbidden("the workspace %s may not register programs (%s), which can reach beyond it; use an HTTP server, "+
		"or ask an owner of the workspace %s for: agentforge workspaces set %[1]s --allow-programs", name, strings.Join(programs, ", "), auth.DefaultWorkspace)
}

// checkSignIn guards the choice of the OIDC provider, which says who people are.
func checkSignIn(by auth.Principal, changes []Change) error {
	if slices.ContainsFunc(changes, func(c Change) bool { return strings.HasPrefix(c.Path+".", "oidc.") }) {
		return by.RequireVoucher("changing oidc")
	}
	return nil
}

// These keep an entry of the log within one item.
const maxLogged, maxLoggedText = 100, 200

// describe words an apply for the log: the paths that changed, with no values, and the waivers that came and went.
func describe(changes []Change, before, after []workspace.Waiver) auditlog.Details {
	paths := []string{}
	for _, change := range changes[:min(len(changes), maxLogged)] {
		paths = append(paths, change.Kind+" "+jsonvalue.Shorten(change.Path, maxLoggedText))
	}
	details := auditlog.Details{"changes": paths}
	if len(changes) > maxLogged {
		details["changes_omitted"] = len(changes) - maxLogged
	}
	for name, waivers := range map[string][]loggedWaiver{"waivers_added": missing(after, before), "waivers_removed": missing(before, after)} {
		if len(waivers) > 0 {
			details[name] = waivers[:min(len(waivers), maxLogged)]
		}
		if len(waivers) > maxLogged {
			details[name+"_omitted"] = len(waivers) - maxLogged
		}
	}
	return details
}

type loggedWaiver struct {
	Rule     string `json:"rule"`
	Workflow string `json:"workflow"`
	Node     string `json:"node,omitempty"`
	Reason   string `json:"reason"`
}

// missing returns the waivers that the others lack.
func missing(waivers, others []workspace.Waiver) (lacking []loggedWaiver) {
	short := func(text string) string { return jsonvalue.Shorten(text, maxLoggedText/2) }
	for _, w := range waivers {
		if !slices.ContainsFunc(others, func(other workspace.Waiver) bool { other.At = w.At; return other == w }) {
			lacking = append(lacking, loggedWaiver{short(w.Rule), short(w.Workflow), short(w.Node), jsonvalue.Shorten(w.Reason, maxLoggedText)})
		}
	}
	return lacking
}
