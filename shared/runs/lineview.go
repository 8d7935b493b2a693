package runs

import (
	"context"
	"strings"

	"agentforge/shared/store"
)

// QueueView says why a run is held back.
type QueueView struct {
	Reason  Stage         `json:"reason" enum:"key,slot" doc:"Another run has its concurrency key, or max_concurrent_runs is reached."`
	Key     string        `json:"key,omitempty" doc:"The path of the key. Its value is not kept."`
	Limit   int           `json:"max_concurrent_runs,omitempty"`
	Holders []QueueHolder `json:"holders,omitempty" doc:"The run that has the key, or up to 10 that have slots. Lists leave them out."`
}

// QueueHolder is a run that has what another waits for. One that has ended still has a call in flight.
type QueueHolder struct {
	ID     string `json:"id"`
	Status Status `json:"status" enum:"queued,running,waiting_for_approval,paused,completed,failed,cancelled"`
}

func queueOf(run *Run) *QueueView {
	if !run.InLine() {
		return nil
	}
	return &QueueView{Reason: run.Turn.Stage, Key: run.Turn.KeyPath, Limit: run.Turn.Limit}
}

func (s *Service) describeQueue(ctx context.Context, run *Run, view *QueueView) error {
	const mostShown = 10
	holders, err := s.Holders(ctx, run, mostShown)
	for _, holder := range holders {
		view.Holders = append(view.Holders, QueueHolder{holder.ID, holder.Status})
	}
	return err
}

// Holders returns up to limit of the runs that have what a run waits for, oldest first.
func (s *Service) Holders(ctx context.Context, run *Run, limit int) (holders []*Run, _ error) {
	ids, err := s.holderIDs(ctx, run, limit)
	for _, id := range ids {
		holder, err := s.Open(Ref{run.Workspace, id}).Run(ctx)
		if err != nil {
			return nil, err
		}
		holders = append(holders, holder)
	}
	return holders, err
}

func (s *Service) holderIDs(ctx context.Context, run *Run, limit int) (ids []string, _ error) {
	if !run.InLine() {
		return nil, nil
	}
	if run.Turn.Stage == AwaitsKey {
		line, err := store.Read[line](ctx, store.NewSession(s.Table), keyLine(run))
		if line == nil || line.Holder == "" || line.Holder == run.ID {
			return nil, err
		}
		return []string{line.Holder}, nil
	}
	for entry, err := range store.Items(ctx, s.Table, store.Query{Partition: slotItem(run, "").Partition, Prefix: holderPrefix, Limit: limit}) {
		if err != nil {
			return nil, err
		}
		if ids = append(ids, strings.TrimPrefix(entry.Sort, holderPrefix)); len(ids) == limit {
			break
		}
	}
	return ids, nil
}
