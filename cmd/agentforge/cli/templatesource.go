package cli

import (
	"context"
	"errors"
	"net/http"
	"os"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/fault"
	"agentforge/shared/templates"
	"agentforge/shared/workflow"
)

// hasRegistry reports whether there is a workspace that may have templates of its own.
func (a *app) hasRegistry() bool {
	_, err := os.Stat(a.dataDir)
	return a.server != "" || err == nil
}

// resolveTemplate returns what NAME or NAME@RANGE stands for. A built-in template needs no server and no data folder.
func (a *app) resolveTemplate(ctx context.Context, ref string) (found *templates.Package, isLocal bool, err error) {
	found, err = templates.BuiltIn(ref)
	name, wanted := templates.SplitRef(ref)
	if !fault.Is(err, "not_found") || !a.hasRegistry() || !workflow.TemplateName.MatchString(name) {
		return found, true, err
	}
	err = a.connected(ctx, func(ctx context.Context, api *client.Client) (err error) {
		found, err = api.ResolveTemplate(ctx, name, wanted)
		return err
	})
	return found, false, err
}

// templatePinner returns what lets a file be checked, drawn and tested here. Whoever saves it pins its templates anew.
func (a *app) templatePinner(ctx context.Context) func(ref string) (workflow.SavedTemplate, error) {
	return func(ref string) (workflow.SavedTemplate, error) {
		found, _, err := a.resolveTemplate(ctx, ref)
		if problem, refused := errors.AsType[*wire.Problem](err); refused && problem.Status == http.StatusNotFound {
			return workflow.SavedTemplate{Missing: problem.Detail}, nil
		} else if err != nil {
			return workflow.SavedTemplate{}, err
		}
		return found.Pin(), nil
	}
}
