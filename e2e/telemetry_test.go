package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

// runEveryKindOfSpan has a call that is retried, a tool that fails, a workflow as a tool with a wait inside, a restart and a map.
func (s *stack) runEveryKindOfSpan() *run {
	source := edited(callingAgent(noBackoff+", tools: [shop.look, {workflow: refund}]", reviewedRefund),
		"ask -> out", "ask -> each -> out", "  out:", "  each: {type: map, items: '{{[1, 2]}}', node: {type: agent, model: openai/gpt-4o, system_prompt: item}}\n  out:")
	s.models.says("ask", turn{status: http.StatusServiceUnavailable}, calling("shop__look", `{"id": 1}`), calling("shop__look", `{"id": 2}`), refunding(7), turn{text: "Done"})
	s.tools.says("look", mcp.NewToolResultError("no such order"), done)
	r := s.runBundle(source, object{})
	r.waitsAt(s.t, "waiting_for_approval", "review:approval")
	s.traced(r, isSent)
	s.restart()
	r = s.respond(r, "review", object{"action": "approved"})
	require.Equal(s.t, "completed", r.Status, r.Error)
	return r
}

const everyKindOfSpan = `
invoke_workflow test
  input in
  invoke_agent ask
    discovery the list of tools
    chat gpt-4o !service_unavailable
    chat gpt-4o
    execute_tool shop.look !tool_failed
    chat gpt-4o
    execute_tool shop.look
    chat gpt-4o
    execute_tool workflow.refund
      invoke_workflow refund
        input in
        invoke_agent check
          chat gpt-4o
        approval review
          wait approval
        tool pay
          execute_tool shop.charge
        output out
    chat gpt-4o
  map each
    item each
      invoke_agent each
        chat gpt-4o
    item each
      invoke_agent each
        chat gpt-4o
  output out`

func TestARunIsOneTreeOfSpansSentWhenItWaitsAndWhenItEnds(t *testing.T) {
	t.Parallel()
	k := newSpanSink(t, nil)
	s := newStack(t)
	s.setSecret("OTLP_KEY", "receiver-key-0123456789")
	s.sendingTo(k, "service_name: shop, headers: {X-Api-Key: '{{secret.OTLP_KEY}}'}")
	tree := s.spans(k, s.runEveryKindOfSpan())
	require.Equal(t, everyKindOfSpan, tree.String())
	batches := k.batches()
	require.Len(t, batches, 2)
	require.Equal(t, []string{"/v1/traces", "receiver-key-0123456789"}, []string{batches[0].URL.Path, batches[0].Header.Get("X-Api-Key")})

	chats := tree.named("chat gpt-4o")
	require.Subset(t, chats[1].has, object{
		"service.name": "shop", "gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": "gpt-4o", "agentforge.node": "ask",
		"gen_ai.usage.input_tokens": 1000, "gen_ai.usage.cost": 0.0035, "gen_ai.response.finish_reasons": []any{"tool_call"}, "agentforge.call.attempt": 2,
	})
	require.Contains(t, chats[1].has["gen_ai.input.messages"], `[{"role":"system","parts":[{"type":"text","content":"ask`)
	require.Contains(t, chats[1].has["gen_ai.output.messages"], `"name":"shop__look","arguments":{"id":1}`)
	require.Regexp(t, `^\[\{"role":"tool".*no such order[^{]*$`, chats[2].has["gen_ai.input.messages"], "a turn has only what is new")
	require.Subset(t, tree.named("execute_tool shop.look")[1].has, object{"gen_ai.tool.call.arguments": `{"id":2}`, "gen_ai.tool.call.result": `{"done":true}`})
	require.Subset(t, tree.named("wait approval")[0].has, object{"agentforge.wait.action": "approved", "agentforge.status": "answered"})
	require.Subset(t, tree.named("invoke_agent ask")[0].has, object{"agentforge.total.input_tokens": 5000, "output.value": `{"text":"Done"}`})
	require.Equal(t, []string{"execution_started"}, tree.roots()[0].events)
	require.Equal(t, []string{"execution_paused", "execution_resumed"}, tree.named("approval review")[0].events)
}

func TestRetriesForksAndCutRepliesAreEachCountedOnce(t *testing.T) {
	t.Parallel()
	k := newSpanSink(t, nil)
	s := newStack(t).sendingTo(k, "")
	s.models.says("second", turn{text: "No", finish: "content_filter"}, turn{text: "Yes"})
	r := s.run(`
nodes:
  in: {type: input}
  first: {type: agent, model: openai/gpt-4o, system_prompt: first}
  second: {type: agent, model: openai/gpt-4o, system_prompt: second}
  out: {type: output}
edges: [in -> first -> second -> out]`, object{})
	const failed = `
invoke_workflow test !model_refused
  input in
  invoke_agent first
    chat gpt-4o
  invoke_agent second !model_refused
    chat gpt-4o`
	require.Equal(t, failed, s.spans(k, r).String())

	s.post("/executions/"+r.ID+"/retry", object{"from": "first"}).into(t, http.StatusOK, &run{})
	require.Equal(t, 4000, s.settle(r).Usage.Input)
	require.Equal(t, failed+`
  invoke_workflow test
    invoke_agent first
      chat gpt-4o
    invoke_agent second
      chat gpt-4o
    output out`, s.spans(k, r).String())

	fork := &run{}
	s.post("/executions/"+r.ID+"/fork", object{"from": "second"}).into(t, http.StatusCreated, fork)
	forked := s.spans(k, s.settle(fork))
	require.Equal(t, "\ninvoke_workflow test\n  invoke_agent second\n    chat gpt-4o\n  output out", forked.String())
	require.Equal(t, r.ID, forked.roots()[0].has["agentforge.forked_from"])

	s.models.says("ask", turn{text: "Hal", finish: "length"}, turn{text: "Whole"})
	cut := s.run("limits: {max_cost_usd: 0.01}"+oneAgent(""), object{})
	cut.waitsAt(t, "paused", "ask:budget")
	require.Equal(t, "completed", s.resume(cut, object{"add_usd": 1}).Status)
	chats := s.spans(k, cut).named("chat gpt-4o")
	require.Equal(t, []any{"cut", "done"}, []any{chats[0].has["agentforge.status"], chats[1].has["agentforge.status"]})
}

func TestACallThatEndsAfterItsRunIsInTheTrace(t *testing.T) {
	t.Parallel()
	k, charging := newSpanSink(t, nil), newGate(t)
	s := newStack(t).sendingTo(k, "")
	s.tools.on("charge", func(int, toolCall) *mcp.CallToolResult { charging.hold(); return done })
	s.models.on("ask", func(int, chat) turn { <-charging.reached; return turn{text: "No", finish: "content_filter"} })
	r := s.run(`
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask}
  pay: {type: tool, tool: shop.charge}
  out: {type: output}
edges: ["in -> [ask, pay] -> out"]`, object{})
	require.Equal(t, "failed", r.Status)
	early := s.traced(r, func(shown tracedRun) bool { return len(k.of(shown.TraceID)) > 0 })
	require.Equal(t, "pending", early.Trace.Status)
	require.Empty(t, k.of(early.TraceID).named("invoke_workflow test"))

	charging.open()
	tree := s.spans(k, r)
	require.Subset(t, tree.named("execute_tool shop.charge")[0].has, object{"agentforge.status": "done", "gen_ai.tool.call.result": `{"done":true}`})
	require.Equal(t, "cancelled", tree.named("tool pay")[0].has["agentforge.status"])
}

func TestLangfuseNeedsOnlyItsKeysAndJoinsTheCallersTrace(t *testing.T) {
	t.Parallel()
	const traceID, parentID, key = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7", "sk-lf-0123456789"
	k, s := newSpanSink(t, nil), newStack(t)
	s.setSecret("LANGFUSE_HOST", k.url) // first, so that no key is ever set without it
	s.setSecret("LANGFUSE_PUBLIC_KEY", "pk-lf-0123456789")
	s.setSecret("LANGFUSE_SECRET_KEY", key)
	s.models.says("ask", turn{text: "The key is " + key, usage: object{"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": object{"cached_tokens": 400}}})
	order := object{"version": s.push(named(oneAgent(""))), "context": object{"session_id": "chat-1", "user_id": 7}, "input": object{"host": k.url}}
	start := func(traceparent string) spanTree {
		r := &run{}
		s.post("/workflows/test/executions", order, "traceparent", traceparent).into(t, http.StatusCreated, r)
		return s.spans(k, s.settle(r))
	}
	tree := start("00-" + traceID + "-" + parentID + "-01")
	require.Equal(t, []string{traceID, parentID}, []string{tree[0].trace, tree.roots()[0].parent})
	request := k.batches()[0]
	require.Equal(t, []string{"/api/public/otel/v1/traces", "Basic " + base64.StdEncoding.EncodeToString([]byte("pk-lf-0123456789:"+key)), "4"},
		[]string{request.URL.Path, request.Header.Get("Authorization"), request.Header.Get("X-Langfuse-Ingestion-Version")})
	for _, each := range tree {
		require.Subset(t, each.has, object{"langfuse.session.id": "chat-1", "langfuse.user.id": "7"})
	}
	chat := tree.named("chat gpt-4o")[0].has
	require.Subset(t, chat, object{
		"langfuse.observation.type": "generation", "langfuse.observation.cost_details": `{"total":0.003}`,
		"langfuse.observation.usage_details": `{"input":600,"input_cached_tokens":400,"output":100}`,
	})
	require.Contains(t, chat["langfuse.observation.output"], "The key is [redacted")
	require.NotContains(t, tree.text(), key)

	order["script"] = object{"models": object{"ask": []object{{"text": "Hi"}}}}
	own := start("00-" + strings.Repeat("0", 32) + "-" + parentID + "-01").roots()[0]
	require.Empty(t, own.parent, "a header that is not valid is ignored")
	require.Subset(t, own.has, object{"agentforge.scripted": true, "langfuse.trace.tags": []any{"scripted"}, "langfuse.trace.name": "test"})
}

func TestContentCanBeLeftOut(t *testing.T) {
	t.Parallel()
	k := newSpanSink(t, nil)
	s := newStack(t).sendingTo(k, "capture_content: false")
	s.models.says("ask", calling("shop__upsert", `{"note": "private"}`), turn{text: "private"})
	s.tools.says("upsert", mcp.NewToolResultError("private"))
	s.tools.says("charge", mcp.NewToolResultError("private"))
	r := s.respond(s.run(paidWork, object{"text": "private"}), "review", object{"action": "approved", "comment": "private"})
	require.Contains(t, r.Error.Message, "private")
	tree := s.spans(k, r)
	require.Equal(t, "tool_failed", tree.roots()[0].failure)
	require.NotContains(t, tree.text(), "private")
}

func TestALargeTraceGoesInBatchesAndARefusedOneIsTakenUpWhereItStopped(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	k := newSpanSink(t, func(w http.ResponseWriter, _ *http.Request) bool {
		if requests.Add(1) == 2 {
			w.WriteHeader(http.StatusUnauthorized)
			return true
		}
		return false
	})
	s := newStack(t).sendingTo(k, "")
	long := strings.Repeat("語", 17_000)
	s.models.says("ask", turn{text: long})
	definition, edges := "nodes:\n  in: {type: input}\n  out: {type: output, mapping: 1}\n", "in"
	for i := range 8 {
		definition, edges = definition+fmt.Sprintf("  n%d: {type: agent, model: openai/gpt-4o, system_prompt: ask}\n", i), edges+fmt.Sprintf(" -> n%d", i)
	}
	r := s.run(definition+"edges: ["+edges+" -> out]", object{})
	refused := s.traced(r, func(shown tracedRun) bool { return shown.Trace.Status == "failed" })
	require.Equal(t, "the OTLP receiver answered 401: Unauthorized", refused.Trace.Error)

	s.resume(r, object{})
	tree := s.spans(k, r)
	require.Len(t, tree, 19)
	require.Len(t, k.batches(), 2)
	require.Contains(t, tree.named("chat gpt-4o")[0].has["gen_ai.output.messages"], `"`+strings.Repeat("語", 16_000)+`…"}]`)
}

func TestAReceiverThatHangsDelaysNoRunAndNoNotice(t *testing.T) {
	t.Parallel()
	hanging := newGate(t)
	k := newSpanSink(t, func(http.ResponseWriter, *http.Request) bool { hanging.hold(); return false })
	s := newStack(t)
	address, posts := receiver(t, 0)
	s.setSecret("HOOK", "shared")
	s.configure(fmt.Sprintf("telemetry: {endpoint: %q}\nnotifications: {webhook: {url: %q, secret: '{{secret.HOOK}}'}}", k.url, address))
	s.models.says("draft", drafted)
	r := s.run(draftAndReview("", ""), object{})
	require.Contains(t, next(t, posts).body, `"waiting"`)
	<-hanging.reached
	s.respond(r, "review", object{"action": "approved"}).completedWith(t, drafted.text)
	require.Contains(t, next(t, posts).body, `"ended"`)
	require.Empty(t, k.batches())

	hanging.open()
	require.Len(t, k.of(s.traced(r, isSent).TraceID).roots(), 1)
}
