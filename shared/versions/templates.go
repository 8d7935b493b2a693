package versions

import (
	"context"

	"agentforge/shared/workflow"
)

// Templates finds the templates that versions pin. It is a port, so that a function which only runs versions does not carry the built-in ones.
type Templates interface {
	// Pin returns the version for which NAME or NAME@RANGE now stands, or a validation fault.
	Pin(ctx context.Context, workspace, ref string) (workflow.SavedTemplate, error)
}

// pinTemplates replaces whatever pins the definition came with.
func (s *Service) pinTemplates(ctx context.Context, workspace string, source workflow.Source) (workflow.Source, error) {
	return workflow.PinTemplates(source, func(ref string) (workflow.SavedTemplate, error) {
		if s.Templates == nil {
			return workflow.SavedTemplate{}, nil
		}
		return s.Templates.Pin(ctx, workspace, ref)
	})
}
