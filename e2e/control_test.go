package e2e

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func (s *stack) control(r *run, verb string, body object) response {
	return s.post("/executions/"+r.ID+"/"+verb, body)
}

func (s *stack) retry(r *run, body object) *run {
	s.control(r, "retry", body).into(s.t, http.StatusOK, &run{})
	return s.settle(r)
}

func (s *stack) fork(r *run, body object) *run {
	forked := &run{}
	s.control(r, "fork", body).into(s.t, http.StatusCreated, forked)
	return s.settle(forked)
}

func TestAStopAbortsCallsInFlightAndStartsNoOther(t *testing.T) {
	t.Parallel()
	s, asked, aborted := newStack(t), newGate(t), newGate(t)
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that its client has gone
		asked.arrive()
		context.AfterFunc(r.Context(), aborted.arrive)
		<-r.Context().Done()
	}))
	t.Cleanup(hanging.Close)
	s.configure(s.tools.config() + "providers: {openai: {base_url: " + hanging.URL + "}}")
	r := s.start(`
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o}
  charge: {type: tool, tool: shop.charge}
  review: {type: approval}
  out: {type: output}
edges: [in -> ask -> charge -> out, ask.error -> charge, in -> review -> out]`, object{})
	<-asked.reached
	s.await(r, "node_waiting", "review")
	s.control(r, "stop", object{"reason": "Wrong customer"}).into(t, http.StatusOK, r)
	<-aborted.reached
	s.restart()

	s.answer(r, "review", object{"action": "approved"}).problem(t, http.StatusConflict, "withdrawn")
	s.control(r, "retry", nil).problem(t, http.StatusConflict, "not_failed")
	r = s.resume(r, object{})
	require.Equal(t, []string{"cancelled", "in ask:cancelled review:cancelled"}, []string{r.Status, r.path()})
	require.Empty(t, s.tools.calls("charge"))
	events := s.events(r)
	last := events[len(events)-1]
	require.Equal(t, []any{"execution_cancelled", "owner", "Wrong customer"}, []any{last.Type, last.Data["actor"], last.Data["reason"]})
}

func TestAllOfAWorkflowsRunsAreStoppedAndNoOthers(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	const waiting = "nodes: {in: {type: input}, review: {type: approval}, out: {type: output}}\nedges: [in -> review -> out]"
	finished, first, second := s.run(echo, object{}), s.run(waiting, object{}), s.start(waiting, object{})
	source := bundle(waiting)
	source.Text = []byte("name: other\n" + waiting)
	other := s.runBundle(source, object{})

	var stopped struct{ Runs []string }
	s.post("/workflows/test/stop", nil).into(t, http.StatusOK, &stopped)
	require.ElementsMatch(t, []string{first.ID, second.ID}, stopped.Runs)
	require.Equal(t, []string{"cancelled", "waiting_for_approval"}, []string{s.settle(second).Status, s.settle(other).Status})
	s.control(finished, "stop", nil).problem(t, http.StatusConflict, "run_ended")
	s.control(first, "stop", nil).into(t, http.StatusOK, first)
}

func TestARetryRepeatsNothingThatWasFinished(t *testing.T) {
	t.Parallel()
	s, charging := newStack(t), newGate(t)
	s.tools.on("charge", func(int, toolCall) *mcp.CallToolResult {
		charging.hold()
		return mcp.NewToolResultText(`{"receipt": 7731}`)
	})
	s.models.on("ask", func(n int, request chat) turn {
		if <-charging.reached; n == 2 {
			return turn{status: 400}
		}
		return askTwice(n, request)
	})
	r := s.run(`
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask, tools: [shop.upsert]}
  charge: {type: tool, tool: shop.charge}
  out: {type: output, mapping: "{{upstream.charge.output}}"}
edges: ["in -> [ask, charge] -> out"]`, object{})
	require.Equal(t, "in ask:failed charge:cancelled", r.path())

	// The write is still in flight when the retry begins.
	s.control(r, "retry", nil).into(t, http.StatusOK, &run{})
	s.await(r, "node_completed", "ask")
	charging.open()
	s.settle(r).completedWith(t, `{"receipt": 7731}`)
	require.Equal(t, []int{1, 1, 3}, []int{len(s.tools.calls("charge")), len(s.tools.calls("upsert")), len(s.models.calls("ask"))})
}

const draftReviewCharge = `
nodes:
  in: {type: input}
  side: {type: agent, model: openai/gpt-4o, system_prompt: side}
  draft: {type: agent, model: openai/gpt-4o, system_prompt: draft}
  review: {type: approval}
  charge: {type: tool, tool: shop.charge, input_mapping: {note: "{{upstream.draft.output.text}}"}}
  out: {type: output, mapping: "{{upstream.charge.output.note}}"}
edges: [in -> side -> out, in -> draft -> review -> charge -> out]`

var approved = object{"action": "approved"}

func TestARetryFromBeforeAnApprovalAsksAgain(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("draft", turn{text: "First"}, turn{text: "Second"})
	s.tools.on("charge", func(n int, call toolCall) *mcp.CallToolResult {
		return map[bool]*mcp.CallToolResult{true: mcp.NewToolResultError("declined"), false: mcp.NewToolResultStructuredOnly(call.arguments)}[n <= 2]
	})
	r := s.run(draftReviewCharge, object{})
	old := s.link(r, "review")
	s.respond(r, "review", approved).failedWith(t, "charge", "tool_failed", "declined")
	s.retry(r, nil).failedWith(t, "charge", "tool_failed", "declined")
	s.control(r, "retry", object{"from": "drfat"}).problem(t, http.StatusNotFound, "not_found")

	r = s.retry(r, object{"from": "draft"})
	r.waitsAt(t, "waiting_for_approval", "review:approval")
	require.Contains(t, string(r.Waiting[0].Show), "Second")
	require.Equal(t, http.StatusConflict, s.submit(old, "action=approved").status)
	r = s.respond(r, "review", approved)
	r.completedWith(t, `"Second"`)
	charges := s.tools.calls("charge")
	require.Equal(t, charges[0].idempotencyKey, charges[1].idempotencyKey)
	require.NotEqual(t, charges[0].idempotencyKey, charges[2].idempotencyKey)
	require.Equal(t, []int{1, 3000}, []int{len(s.models.calls("side")), r.Usage.Input})
}

func TestARetryAsksAgainWhatTheFailureWithdrewOrCouldNotFollow(t *testing.T) {
	t.Parallel()
	s, asked := newStack(t), newGate(t)
	s.models.on("work", func(n int, _ chat) turn { asked.hold(); return turn{status: map[bool]int{true: 400}[n == 1]} })
	r := s.start(approvalBesideWork, object{})
	s.await(r, "node_waiting", "review")
	old := s.link(r, "review")
	asked.open()
	require.Equal(t, "failed", s.settle(r).Status)

	s.retry(r, nil).waitsAt(t, "waiting_for_approval", "review:approval")
	refused := s.submit(old, "action=approved")
	require.Equal(t, http.StatusConflict, refused.status)
	require.Contains(t, string(refused.body), "withdrawn")
	s.respond(r, "review", object{"action": "rejected"}).failedWith(t, "review", "rejected_not_wired", "rejected")
	s.retry(r, nil).waitsAt(t, "waiting_for_approval", "review:approval")
	require.Equal(t, "completed", s.respond(r, "review", approved).Status)
}

func TestARetryGoesOnInsideAMapAndMayRaiseALimit(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(strings.Replace(mapOfWorkers(s, ""), "40", "1", 1)+"limits: {max_agent_calls: 2, on_exhausted: fail}", numbers(3))
	r.failedWith(t, "each", "budget_exceeded", "max_agent_calls")
	require.Equal(t, "completed", s.retry(r, object{"add_agent_calls": 1}).Status)
	require.Len(t, s.models.calls("work"), 3)
}

func TestOneRetryMendsAllCallsThatFailedTogether(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	var asked sync.WaitGroup
	asked.Add(3)
	s.models.on("item", func(n int, _ chat) turn {
		if n > 3 {
			return turn{text: "Done"}
		}
		asked.Done()
		asked.Wait()
		return turn{status: 400}
	})
	r := s.run(oneMap("node: {type: agent, model: openai/gpt-4o, system_prompt: item}"), numbers(3))
	require.Equal(t, "failed", r.Status)
	require.Equal(t, "completed", s.retry(r, nil).Status)
}
