package api

import (
	"context"
	"net/http"

	"agentforge/functions/api/wire"
	"agentforge/shared/auth"
	"agentforge/shared/runs"
)

type countsRequest struct {
	Workflow string `query:"workflow" maxLength:"200"`
}

type spendRequest struct {
	Days int `query:"days" default:"30" minimum:"1" maximum:"366" doc:"Today, and so many days before it less one."`
}

func (s server) addTotals() {
	route(s, auth.View, operation("count-runs", http.MethodGet, "/execution-counts", "Count the runs of each status"),
		func(ctx context.Context, caller auth.Principal, in *countsRequest) (*reply[wire.List[runs.Count]], error) {
			counts, err := s.Runs.Counts(ctx, caller.Workspace, in.Workflow)
			return page(counts, "", err)
		})
	route(s, auth.View, operation("get-spend", http.MethodGet, "/spend", "See what runs have cost, by day and workflow"),
		func(ctx context.Context, caller auth.Principal, in *spendRequest) (*reply[runs.Spend], error) {
			return ok(s.Runs.Spend(ctx, caller.Workspace, in.Days))
		})
}
