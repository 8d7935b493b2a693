package runs

import (
	"context"

	"agentforge/shared/seen"
)

func (r *Run) seenKeys() seen.Keys { return seen.Keys{Workspace: r.Workspace, Workflow: r.Workflow} }

// Seen returns the first sighting of a key by a node of the run's workflow, or nil.
func (h *Handle) Seen(ctx context.Context, run *Run, like seen.Sighting) (*seen.Sighting, error) {
	return run.seenKeys().Find(ctx, h.session, like)
}

// See stores a sighting by this run unless there is an earlier one, and returns the one that stands.
func (c *Change) See(ctx context.Context, sighting seen.Sighting) (*seen.Sighting, error) {
	sighting.Run, sighting.At = c.ID, c.Now
	return c.seenKeys().Add(ctx, c.tx, sighting)
}
