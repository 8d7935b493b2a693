package runs

import (
	"context"
	"iter"

	"agentforge/shared/store"
)

// Runs are listed from entries that are written with the run itself. Unlike a
// secondary index they are never behind, so recovery can rely on them. Their
// sort key is the run's id, which sorts by time.

func allRuns(workspace string) string { return store.Partition(workspace, "runs") }

func runsOf(workspace, workflow string) string {
	return store.Partition(workspace, "runs", "workflow", workflow)
}

func runsIn(workspace string, status Status) string {
	return store.Partition(workspace, "runs", "status", string(status))
}

// index moves the run's entries; before is "" for a new run.
func (c *Change) index(before Status) {
	add := func(partition string) { c.tx.Overwrite(store.Key{Partition: partition, Sort: c.ID}, struct{}{}) }
	add(runsIn(c.Workspace, c.Status))
	if before == "" {
		add(allRuns(c.Workspace))
		add(runsOf(c.Workspace, c.Workflow))
	} else {
		c.tx.Delete(store.Key{Partition: runsIn(c.Workspace, before), Sort: c.ID})
	}
}

// Filter selects runs.
type Filter struct {
	Workspace, Workflow string
	Status              Status
	After               string
	Limit               int
}

// List returns a page of runs, newest first, and the After of the next. A
// page may be short, since the work that it takes is bounded.
func (s *Service) List(ctx context.Context, filter Filter) (summaries []Summary, next string, err error) {
	const mostExamined = 1000
	query := store.Query{Partition: allRuns(filter.Workspace), After: filter.After, Descending: true, Limit: filter.Limit + 1}
	if filter.Status != "" {
		query.Partition = runsIn(filter.Workspace, filter.Status)
	} else if filter.Workflow != "" {
		query.Partition = runsOf(filter.Workspace, filter.Workflow)
	}
	examined, last := 0, ""
	for entry, err := range store.Items(ctx, s.Table, query) {
		if err != nil || len(summaries) == filter.Limit || examined == mostExamined {
			return summaries, last, err
		}
		run, err := s.Open(Ref{filter.Workspace, entry.Sort}).Run(ctx)
		if err != nil {
			return nil, "", err
		}
		if (filter.Workflow == "" || run.Workflow == filter.Workflow) && (filter.Status == "" || run.Status == filter.Status) {
			summaries = append(summaries, summarize(run))
		}
		examined, last = examined+1, entry.Sort
	}
	return summaries, "", nil
}

// Active yields the workspace's runs that should have an execution.
func (s *Service) Active(ctx context.Context, workspace string) iter.Seq2[Ref, error] {
	return s.inStatus(ctx, workspace, Running, Queued)
}

func (s *Service) inStatus(ctx context.Context, workspace string, statuses ...Status) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) {
		for _, status := range statuses {
			for entry, err := range store.Items(ctx, s.Table, store.Query{Partition: runsIn(workspace, status)}) {
				if !yield(Ref{workspace, entry.Sort}, err) {
					return
				}
			}
		}
	}
}
