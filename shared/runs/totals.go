package runs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"agentforge/shared/money"
	"agentforge/shared/store"
)

// mostTotalled bounds the entries that one total reads for each status.
const mostTotalled = 20_000

var statuses = []Status{Queued, Running, WaitingForApproval, Paused, Completed, Failed, Cancelled}

// eachEntry visits the entries of a status, newest first, until visit returns false. It reports whether it gave up before that.
func (s *Service) eachEntry(ctx context.Context, workspace string, status Status, visit func(*statusEntry) bool) (partial bool, _ error) {
	const pageSize = 2000
	query := store.Query{Partition: runsIn(workspace, status), Descending: true, Limit: pageSize}
	read := 0
	for item, err := range s.entries(ctx, query, workspace, status) {
		var entry *statusEntry
		if err == nil {
			entry, err = store.Decode[statusEntry](item)
		}
		if err != nil || read == mostTotalled {
			return err == nil, err
		}
		if read++; !visit(entry) {
			break
		}
	}
	return false, nil
}

// Count is how many runs have a status.
type Count struct {
	Status  Status `json:"status" enum:"queued,running,waiting_for_approval,paused,completed,failed,cancelled"`
	Runs    int    `json:"runs"`
	Partial bool   `json:"partial,omitempty" doc:"There may be more: only the workspace's newest 20,000 runs of the status are read."`
}

// Counts counts the runs of each status that List would return, and leaves out a status with none. The workflow may be "".
func (s *Service) Counts(ctx context.Context, workspace, workflow string) (counts []Count, err error) {
	for _, status := range statuses {
		count := Count{Status: status}
		count.Partial, err = s.eachEntry(ctx, workspace, status, func(entry *statusEntry) bool {
			if (Filter{Workflow: workflow}).covers(entry.Workflow) {
				count.Runs++
			}
			return true
		})
		if err != nil {
			return nil, err
		}
		if count.Runs > 0 || count.Partial {
			counts = append(counts, count)
		}
	}
	return counts, nil
}

// Spend is what runs have cost, by the day on which they started.
type Spend struct {
	Days    []DaySpend `json:"days" doc:"Oldest first. A run counts with what it had spent when it last waited or ended."`
	Partial bool       `json:"partial,omitempty" doc:"The oldest days lack runs: only the newest 20,000 of each status are read."`
}

// DaySpend is what the runs of one workflow and one day have cost.
type DaySpend struct {
	Day      string    `json:"day" format:"date" doc:"In UTC."`
	Workflow string    `json:"workflow"`
	Runs     int       `json:"runs"`
	Cost     money.USD `json:"cost_usd"`
}

// Spend sums the runs of today and of the days before it.
func (s *Service) Spend(ctx context.Context, workspace string, days int) (Spend, error) {
	const day = 24 * time.Hour
	since := s.Now().Truncate(day).Add(-time.Duration(days-1) * day)
	sums, spend := map[[2]string]DaySpend{}, Spend{}
	for _, status := range statuses {
		partial, err := s.eachEntry(ctx, workspace, status, func(entry *statusEntry) bool {
			if entry.CreatedAt.Before(since) {
				return false
			}
			key := [2]string{entry.CreatedAt.UTC().Format(time.DateOnly), entry.Workflow}
			sums[key] = DaySpend{key[0], key[1], sums[key].Runs + 1, sums[key].Cost + entry.Cost}
			return true
		})
		if err != nil {
			return spend, err
		}
		spend.Partial = spend.Partial || partial
	}
	spend.Days = slices.AppendSeq([]DaySpend{}, maps.Values(sums))
	slices.SortFunc(spend.Days, func(a, b DaySpend) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Workflow, b.Workflow)) })
	return spend, nil
}
