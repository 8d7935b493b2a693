package flowtest

import (
	"context"

	"agentforge/shared/workflow"
)

// pinned gives a bench the templates that were found for its workflow, since its own registry is empty.
type pinned map[string]workflow.SavedTemplate

// Pin implements versions.Templates.
func (p pinned) Pin(_ context.Context, _, ref string) (workflow.SavedTemplate, error) {
	return p[ref], nil
}
