package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// workers is twenty agents side by side. A call costs $0.001025, and could cost about twice that.
func workers(s *stack, limits string) string {
	s.models.on("work", func(_ int, request chat) turn {
		reply := turn{text: "Done", usage: object{"prompt_tokens": 10, "completion_tokens": min(100, request.MaxTokens)}}
		if request.MaxTokens < 100 {
			reply.finish = "length"
		}
		return reply
	})
	var nodes, ids []string
	for i := range 20 {
		ids = append(ids, fmt.Sprint("w", i))
		nodes = append(nodes, fmt.Sprintf("  w%d: {type: agent, system_prompt: work, model: {provider: openai, model_id: gpt-4o, max_tokens: 150}}", i))
	}
	return fmt.Sprintf("limits: {%s}\nnodes:\n  in: {type: input}\n  out: {type: output, mapping: all}\n%s\nedges:\n  - in -> [%s] -> out\n",
		limits, strings.Join(nodes, "\n"), strings.Join(ids, ", "))
}

func dollars(r *run) float64 {
	amount, _ := r.Usage.Cost.Float64()
	return amount
}

func (s *stack) resume(r *run, body object) *run {
	s.post("/executions/"+r.ID+"/resume", body).into(s.t, http.StatusOK, &run{})
	return s.settle(r)
}

func TestADollarCapHoldsUnderParallelCalls(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(workers(s, "max_cost_usd: 0.008"), object{})
	require.Equal(t, "paused", r.Status)
	require.Equal(t, "budget", r.Waiting[0].Reason)
	require.InDelta(t, 0.007, dollars(r), 0.001, "most of the cap is used, and no more")
	s.answer(r, r.Waiting[0].Node, object{"action": "approved"}).problem(t, 422, "invalid_action")
	require.Equal(t, "paused", s.resume(r, object{}).Status)

	s.resume(r, object{"add_usd": 1}).completedWith(t, `"all"`)
	whole := 0
	for _, call := range s.models.calls("work") {
		if call.MaxTokens >= 100 {
			whole++
		}
	}
	require.Equal(t, 20, whole, "no finished call is repeated")
}

func TestHoldsDoNotStarveCallsThatFit(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(workers(s, "max_cost_usd: 0.0226"), object{})
	r.completedWith(t, `"all"`)
	require.Equal(t, "0.0205", r.Usage.Cost.String())
	for _, call := range s.models.calls("work") {
		require.Equal(t, 150, call.MaxTokens)
	}
}

func TestALimitCanFailTheRunInstead(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.run(oneAgent("")+"limits: {max_cost_usd: 0.0001, on_exhausted: fail}", object{}).failedWith(t, "ask", "budget_exceeded", "max_cost_usd")
	s.run(strings.Replace(oneAgent(""), "gpt-4o", "novel", 1)+"limits: {max_cost_usd: 5}", object{}).failedWith(t, "ask", "unpriced_model", "openai/novel")
	require.Empty(t, s.models.calls("ask"))
}

func TestTheStepLimitPausesALongLoop(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(`
nodes:
  in: {type: input}
  work: {type: transform, mapping: "{{node.visit}}"}
  redo: {type: retry, max_retries: 59}
  out: {type: output}
edges: [in -> work -> redo -> work, redo.exhausted -> out]`, object{})
	r.waitsAt(t, "paused", "redo:budget")
	require.Len(t, r.Steps, 101)
	require.Len(t, s.resume(r, object{"add_steps": 1}).Steps, 102)
	s.resume(r, object{"add_steps": 50}).completedWith(t, "60")
}
