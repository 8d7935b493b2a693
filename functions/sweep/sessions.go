package sweep

import (
	"context"
	"math/rand/v2"

	"agentforge/shared/auth"
	"agentforge/shared/sessions"
)

// PurgeSessions removes the agents' sessions that have expired, and what is left of those that were deleted.
func (h Handler) PurgeSessions(ctx context.Context) error {
	workspaces, err := auth.Workspaces(ctx, h.Runs.Table)
	if err != nil {
		return err
	}
	// One with more than a sweep has time for must not keep the others waiting.
	rand.Shuffle(len(workspaces), func(i, j int) { workspaces[i], workspaces[j] = workspaces[j], workspaces[i] })
	return sessions.Store{Table: h.Runs.Table, Now: h.Runs.Now}.Purge(ctx, workspaces...)
}
