package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type month struct {
	Account string
	Spent   json.Number `json:"spent_usd"`
	Lent    json.Number `json:"lent_usd"`
	UsedUp  bool        `json:"used_up"`
}

func (s *stack) months() []month {
	var page struct{ Items []month }
	s.get("/budgets").into(s.t, http.StatusOK, &page)
	return page.Items
}

func (s *stack) alerts(r *run) (levels []any) {
	for _, e := range s.events(r) {
		if e.Type == "budget_alert" {
			levels = append(levels, e.Data["level"])
		}
	}
	return levels
}

func TestAMonthlyBudgetHoldsAcrossRunsAtOnce(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.configure("budgets: {workspace: {monthly_usd: 0.008}, workflows: {test: {monthly_usd: 100}, unrelated: {monthly_usd: 0}}}")
	var started []*run
	for range 4 {
		started = append(started, s.start(mapOfWorkers(s, ""), object{"input": numbers(3)}))
	}
	total := 0.0
	for i := range started {
		started[i] = s.settle(started[i])
		total += dollars(started[i])
	}
	require.InDelta(t, 0.007, total, 0.001, "most of the budget is used, and no more")
	spent, _ := s.months()[0].Spent.Float64()
	require.InDelta(t, total, spent, 1e-9)
	require.Equal(t, month{"workspace", s.months()[0].Spent, "0", true}, s.months()[0], "runs at rest keep no slice")
	require.Equal(t, s.months()[0].Spent, s.months()[1].Spent)

	paused := slices.DeleteFunc(started, func(r *run) bool { return r.Status != "paused" })
	require.Equal(t, "paused", s.resume(paused[0], object{}).Status)
	var member struct{ Key string }
	s.post("/keys", object{"name": "member", "role": "editor"}).into(t, http.StatusCreated, &member)
	s.post("/executions/"+paused[0].ID+"/resume", object{"add_usd": 1}, "Authorization", "Bearer "+member.Key).problem(t, http.StatusForbidden, "forbidden")
	require.Equal(t, "completed", s.resume(paused[0], object{"add_usd": 1}).Status)
	for _, r := range paused[1:] {
		require.Equal(t, "completed", s.resume(r, object{}).Status, "the month was raised for all")
	}
	require.Equal(t, 12, wholeCalls(s))
}

func TestAMonthlyBudgetCanAlertOrBlock(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.configure("budgets: {workflows: {test: {monthly_usd: 0.008, on_breach: alert, alert_at: 0.5}}}")
	var levels [][]any
	for range 4 {
		r := s.run(oneAgent(""), object{})
		require.Equal(t, "completed", r.Status)
		events := s.events(r)
		require.Equal(t, "execution_completed", events[len(events)-1].Type)
		levels = append(levels, s.alerts(r))
	}
	require.Equal(t, [][]any{nil, {"warning"}, {"breach"}, nil}, levels)

	s.configure("budgets: {workflows: {test: {monthly_usd: 0.008, on_breach: block}}}")
	order := object{"version": s.push(named(oneAgent("")))}
	require.Contains(t, s.post("/workflows/test/executions", order).problem(t, http.StatusPaymentRequired, "budget_exceeded"), "workflow:test")
	s.settle(s.start(oneAgent(""), object{"script": object{"models": object{"ask": []object{{"text": "Free", "input_tokens": 9000}}}}})).completedWith(t, `{"text": "Free"}`)

	s.configure("budgets: {workflows: {test: {monthly_usd: 1, on_breach: block}}}")
	require.Equal(t, "completed", s.run(oneAgent(""), object{}).Status)
	require.Equal(t, []month{{"workflow:test", "0.0175", "0", false}}, s.months())
}
