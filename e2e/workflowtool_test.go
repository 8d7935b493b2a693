package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"agentforge/shared/workflow"
)

// refundFlow asks a model, and then makes a write that must not be repeated.
const refundFlow = `
name: refund
description: Refunds an order.
defaults: {on_fail: fail}
nodes:
  in: {type: input, schema: {type: object, required: [id], properties: {id: {type: integer}, sql: {type: string}}}}
  check: {type: agent, model: openai/gpt-4o, system_prompt: check}
  pay: {type: tool, tool: shop.charge, input_mapping: {id: "{{input.id}}"}}
  out: {type: output, mapping: {refunded: "{{input}}"}}
edges: [in -> check -> pay -> out]`

var reviewedRefund = strings.NewReplacer("check -> pay", "check -> review -> pay", "  pay:", "  review: {type: approval}\n  pay:").Replace(refundFlow)

func refunding(id int) turn { return calling("workflow__refund", fmt.Sprintf(`{"id": %d}`, id)) }

// callingAgent is an agent with these settings, beside the file refund.yaml.
func callingAgent(settings, callee string) workflow.Source {
	source := bundle(oneAgent(settings), "refund.yaml", callee)
	source.Text = []byte(strings.Replace(string(source.Text), "timeout_seconds: 60", "timeout_seconds: 60, on_fail: fail", 1))
	return source
}

func edited(source workflow.Source, pairs ...string) workflow.Source {
	source.Text = []byte(strings.NewReplacer(pairs...).Replace(string(source.Text)))
	return source
}

const mayRefund = "tools: [{workflow: refund}]"

func (s *stack) callCounts() []int {
	return []int{len(s.models.calls("ask")), len(s.models.calls("check")), len(s.tools.calls("charge"))}
}

func TestAnAgentCallsWorkflowsAsAPartOfItsRun(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	source := callingAgent(`tools: [shop.look, {workflow: refund.yaml, fixed: {sql: "name = {{input.name}}"}},
      {workflow: parts/sum.yaml, description: Adds numbers.}, {workflow: hidden, when: "input.name == 'admin'"}]`, refundFlow)
	source.Files["hidden.yaml"] = []byte(strings.Replace(refundFlow, "name: refund", "name: hidden", 1))
	source.Files["parts/sum.yaml"] = []byte(`
name: sum
nodes:
  in: {type: input, schema: {type: array, items: {$ref: "#/$defs/n"}, $defs: {n: {type: number}}}}
  out: {type: output, mapping: "{{context.user}} has {{sum(input)}}"}
edges: [in -> out]`)
	s.models.says("ask",
		turn{calls: [][2]string{{"workflow__refund", `{"id": 1, "sql": "mine"}`}, {"shop__look", `{}`}, {"workflow__sum", `{"input": [1, 2]}`}}},
		calling("workflow__sum", `{"input": ["x"]}`), refunding(2), turn{text: "Done"})
	r := s.runBundle(source, object{"input": object{"name": "O'Neil"}, "context": object{"user": "u7"}})
	r.completedWith(t, `{"text": "Done"}`)

	asked := s.models.calls("ask")
	require.Equal(t, []int{4, 2, 2}, s.callCounts())
	require.Len(t, asked[0].Tools, 3)
	require.Equal(t, object{"id": object{"type": "integer"}}, asked[0].Tools[1].Function.Parameters["properties"])
	require.Equal(t, []any{"input"}, asked[0].Tools[2].Function.Parameters["required"])
	require.Contains(t, asked[0].raw, "Refunds an order.")
	require.Contains(t, asked[0].raw, "Adds numbers.")
	require.JSONEq(t, `{"refunded": {"id": 1, "sql": "name = O'Neil"}}`, asked[1].Messages[3].Content, "the workflow's own tools escape")
	require.Equal(t, "u7 has 3", asked[1].last())
	require.Contains(t, asked[2].last(), "input.0: got string, want number")

	ask := r.Steps[1]
	require.Equal(t, "in check pay out in out in check pay out", pathOf(ask.Steps))
	require.Equal(t, []string{"ask.1.refund-0", "ask.1.sum-1", "ask.1.refund-2"}, []string{ask.Steps[0].Scope, ask.Steps[4].Scope, ask.Steps[6].Scope})
	require.Equal(t, []any{6000, r.Usage}, []any{ask.Usage.Input, ask.Usage})
	require.Contains(t, s.trace(r, "ask", 1, "").raw, `"kind":"workflow","target":"workflow.refund","state":"done"`)
	require.Len(t, s.trace(r, "pay", 1, "ask.1.refund-2").Calls, 1)
	events := s.events(r)
	ended := events[len(events)-4]
	require.Equal(t, []any{"node_completed", "ask", json.Number("6000")}, []any{ended.Type, ended.Node, ended.Data["usage"].(object)["input_tokens"]})
}

func TestAWorkflowsFailureIsAToolErrorAndStopsOnlyThatCall(t *testing.T) {
	t.Parallel()
	s, reached := newStack(t), newGate(t)
	s.tools.on("charge", func(n int, _ toolCall) *mcp.CallToolResult {
		if reached.hold(); n == 1 {
			return mcp.NewToolResultError("declined")
		}
		return done
	})
	s.models.says("ask", turn{calls: [][2]string{{"workflow__refund", `{"id": 1}`}, {"shop__upsert", `{}`}}}, refunding(2), turn{text: "Done"})
	beside := strings.NewReplacer("-> out]", "-> out, in -> review -> out]", "  pay:", "  review: {type: approval}\n  pay:").Replace(refundFlow)
	path, version := s.pushBundle(callingAgent("tools: [workflow.refund, {tool: shop.upsert, approval: true}]", beside))
	r := &run{}
	s.post(path, object{"version": version}).into(t, http.StatusCreated, r)
	s.await(r, "node_waiting", "review")
	reached.open()

	r = s.settle(r)
	r.waitsAt(t, "waiting_for_approval", "ask:tool_approval")
	require.Equal(t, "in check pay:failed review:cancelled", pathOf(r.Steps[1].Steps))
	r = s.respond(r, "ask", approved)
	r.waitsAt(t, "waiting_for_approval", "review:approval")
	s.respond(r, "review", approved).completedWith(t, `{"text": "Done"}`)
	require.Equal(t, "Error: the workflow refund failed: pay: shop.charge failed: declined [tool_failed]", s.models.calls("ask")[1].Messages[3].Content)
	require.Equal(t, []int{3, 2, 2}, s.callCounts())
}

func TestAGapInTheScriptOfAWorkflowFailsItsAgent(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	script := object{"models": object{
		"ask":   []object{{"tool_calls": []object{{"tool": "workflow.refund", "arguments": object{"id": 1}}}}, {"text": "Done"}},
		"check": []object{{"text": "Fine"}},
	}}
	r := s.runBundle(callingAgent(mayRefund, refundFlow), object{"script": script})
	r.failedWith(t, "ask", "script_incomplete", "pay: the run is scripted, and the script has no replies under tools.shop.charge")

	script["tools"] = object{"shop.charge": []object{{"result": object{}}}}
	forked := s.fork(r, object{"script": script})
	forked.completedWith(t, `{"text": "Done"}`)
	require.Equal(t, "in check pay out", pathOf(forked.Steps[1].Steps))
}

func TestACallOfAWorkflowWaitsForPeopleAndCanBeForkedAndStopped(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", refunding(1), turn{text: "Done"})
	source := callingAgent(`tools: [{workflow: refund, approval: {when: "args.id > 0"}}]`, reviewedRefund)
	r := s.runBundle(source, object{})
	r.waitsAt(t, "waiting_for_approval", "ask:tool_approval")
	require.JSONEq(t, `{"tool": "workflow.refund", "arguments": {"id": 1}}`, string(r.Waiting[0].Show))
	r = s.respond(r, "ask", approved)
	r.waitsAt(t, "waiting_for_approval", "review:approval")
	require.Equal(t, "in ask:waiting", r.path())

	forked := s.fork(r, nil)
	forked.waitsAt(t, "waiting_for_approval", "review:approval")
	s.control(r, "stop", nil).into(t, http.StatusOK, r)
	require.Equal(t, "in check review:cancelled", pathOf(r.Steps[1].Steps))
	s.restart()
	s.respond(forked, "review", approved).completedWith(t, `{"text": "Done"}`)
	require.Equal(t, []int{2, 1, 1}, s.callCounts())

	source.Files["refund.yaml"] = []byte(refundFlow)
	_, version := s.pushBundle(source)
	require.Empty(t, s.fork(forked, object{"version": version}).Steps[1].Steps, "an agent whose tool has changed is done again")
}

func TestARunStillWaitsForAWorkflowWhenAnotherBranchIsAnswered(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", refunding(1), turn{text: "Done"})
	source := edited(callingAgent(mayRefund, reviewedRefund), "-> out]", "-> out, in -> other -> out]", "  out:", "  other: {type: approval}\n  out:")
	r := s.respond(s.runBundle(source, object{}), "other", approved)
	r.waitsAt(t, "waiting_for_approval", "review:approval")
	require.Equal(t, "completed", s.respond(r, "review", approved).Status)
	require.Equal(t, []int{2, 1, 1}, s.callCounts())
}

func TestARetryKeepsTheCallsOfWorkflowsThatAModelHasSeen(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.tools.says("charge", mcp.NewToolResultError("declined"), done)
	s.models.says("ask", refunding(1), refunding(2), turn{status: 400}, turn{text: "Done"}, refunding(3), turn{text: "Again"})
	source := edited(callingAgent(mayRefund, refundFlow), "nodes:", "limits: {max_agent_calls: 2, on_exhausted: fail}\nnodes:")
	r := s.runBundle(source, object{})
	r.failedWith(t, "check", "budget_exceeded", "")

	r = s.retry(r, object{"add_agent_calls": 10})
	require.Equal(t, []any{"failed", "ask", []int{3, 2, 2}}, []any{r.Status, r.Error.Node, s.callCounts()})
	resumed := s.fork(r, nil)
	resumed.completedWith(t, `{"text": "Done"}`)
	require.Equal(t, "in check pay:failed in check pay out", pathOf(resumed.Steps[1].Steps))
	require.Equal(t, []int{4, 2, 2}, s.callCounts())

	r = s.retry(r, object{"from": "ask"})
	r.completedWith(t, `{"text": "Again"}`)
	require.Equal(t, "in check pay out", pathOf(r.Steps[1].Steps))
	charges := s.tools.calls("charge")
	require.Equal(t, json.Number("3"), charges[2].arguments["id"])
	require.NotEqual(t, charges[0].idempotencyKey, charges[2].idempotencyKey)
}

func TestAWorkflowThatIsAToolDrawsOnItsCallersBudget(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.on("ask", func(_ int, request chat) turn {
		if len(request.Messages) > 2 {
			return turn{text: request.last()}
		}
		return refunding(1)
	})
	// A reply costs $0.0035. The first leaves too little for a second.
	r := s.runBundle(callingAgent(mayRefund+", max_cost_usd: 0.0035", refundFlow), object{})
	r.waitsAt(t, "paused", "check:budget")
	s.control(r, "resume", object{"add_usd": 1}).into(t, http.StatusOK, r)
	require.Equal(t, "0.0105", s.settle(r).Usage.Cost.String())

	r = s.runBundle(edited(callingAgent(mayRefund+", max_cost_usd: 0.0035", refundFlow), "type: agent", "type: agent_loop"), object{})
	require.Equal(t, []string{"budget", "in check:failed"}, []string{loopOutputOf(t, r).Stopped, pathOf(r.Steps[1].Steps)})

	r = s.runBundle(callingAgent(mayRefund, refundFlow+"\nlimits: {max_cost_usd: 0.00001, on_exhausted: fail}"), object{})
	require.Regexp(t, `the call of refund by ask.*budget_exceeded`, string(r.Output))
}

// deepCalls is a map of agents, whose tool is a workflow with a subflow whose agent has a tool in turn.
var deepCalls = bundle("limits: {max_cost_usd: 1}"+oneMap("node: {type: agent, model: openai/gpt-4o, system_prompt: ask, tools: [{workflow: outer}]}"),
	"outer.yaml", "name: outer\n"+callingFlow("inner"),
	"inner.yaml", "name: inner\n"+strings.Replace(oneAgent(mayRefund), "system_prompt: ask", "system_prompt: inner", 1),
	"refund.yaml", strings.Replace(refundFlow, "shop.charge", "shop.upsert", 1))

// relays has an agent call a tool once, and answer with its result.
func (m *modelServer) relays(agent, tool string) {
	m.on(agent, func(_ int, request chat) turn {
		if len(request.Messages) > 2 {
			return turn{text: request.last()}
		}
		id := strings.Trim(request.last(), `{"id:}`)
		return calling(tool, `{"id": `+id+`}`)
	})
}

func requireDeepCalls(t *testing.T, s *stack) {
	s.models.relays("ask", "workflow__outer")
	s.models.relays("inner", "workflow__refund")
	r := s.runBundle(deepCalls, object{"input": numbers(2)})
	require.Equal(t, "completed", r.Status, "%+v", r.Error)
	require.Regexp(t, `refunded.*:0}.*refunded.*:1}`, string(r.Output))
	require.Equal(t, "each.1.1/each.1.outer-0/call.1.flow/ask.1.refund-0", r.Steps[1].Steps[1].Steps[1].Steps[1].Steps[0].Scope)
	require.Equal(t, []int{4, 4, 2, 2}, []int{len(s.models.calls("ask")), len(s.models.calls("inner")), len(s.models.calls("check")), len(s.tools.calls("upsert"))})
}

func TestWorkflowsAreToolsInsideMapsSubflowsAndTools(t *testing.T) {
	t.Parallel()
	requireDeepCalls(t, newStack(t))
}

func TestEditingASubflowOrAToolChangesNoRunInFlight(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	publish := func(version int, word string) {
		s.post("/workflows/child/versions", "name: child\ndescription: Says "+word+".\nnodes: {in: {type: input}, out: {type: output, mapping: "+word+"}}\nedges: [in -> out]").
			into(t, http.StatusCreated, &object{})
		s.post(fmt.Sprintf("/workflows/child/versions/%d/activate", version), nil).into(t, http.StatusOK, &object{})
	}
	s.models.on("ask", func(_ int, request chat) turn {
		if len(request.Messages) > 2 {
			return turn{text: request.last()}
		}
		return calling("workflow__child", "{}")
	})
	const caller = `
nodes:
  in: {type: input}
  hold: {type: approval}
  call: {type: subflow, workflow: child, on_fail: fail}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask, on_fail: fail, tools: [{workflow: child}]}
  out: {type: output, mapping: ["{{upstream.call.output}}", "{{upstream.ask.output.text}}"]}
edges: [in -> hold -> call -> ask -> out]`
	publish(1, "one")
	inFlight := s.run(caller, object{})
	publish(2, "two")
	later := s.run(caller, object{})
	s.restart()

	s.respond(inFlight, "hold", approved).completedWith(t, `["one", "one"]`)
	require.Contains(t, s.models.calls("ask")[0].raw, "Says one.")
	s.respond(later, "hold", approved).completedWith(t, `["two", "two"]`)
	s.respond(s.run(strings.Replace(caller, "{workflow: child}", "{workflow: child, version: 1}", 1), object{}), "hold", approved).completedWith(t, `["two", "one"]`)
}

func TestAWorkflowThatIsAToolIsValidatedWithItsCaller(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	chain := bundle(oneAgent("tools: [{workflow: w1}]"))
	for depth := 1; depth <= workflow.MaxDepth; depth++ {
		chain.Files[fmt.Sprintf("w%d.yaml", depth)] = fmt.Appendf(nil, "name: w%d\n%s", depth, oneAgent(fmt.Sprintf("tools: [{workflow: w%d}]", depth+1)))
	}
	for want, source := range map[string]workflow.Source{
		"test.yaml:6 unknown_workflow":    callingAgent("tools: [{workflow: refunds}]", refundFlow),
		"test.yaml:6 missing_setting":     callingAgent("tools: [workflow.*]", refundFlow),
		"test.yaml:6 duplicate_tool":      callingAgent("tools: [{workflow: refund}, {workflow: refund.yaml}]", refundFlow),
		"test.yaml:6 unknown_key":         callingAgent("tools: [{tool: shop.look, version: 1}]", refundFlow),
		"test.yaml:6 schema_mismatch":     callingAgent("tools: [{workflow: refund, fixed: {idd: 1}}]", refundFlow),
		"test.yaml:6 invalid_value":       bundle(oneTool("tool: workflow.refund")),
		"test.yaml:3 too_large":           edited(callingAgent(mayRefund, refundFlow), "60, on_fail: fail}", "60, on_fail: fail}\nlimits: {max_node_executions: 2000}"),
		"refund.yaml:8 unknown_field":     callingAgent(mayRefund, strings.Replace(refundFlow, "input.id", "input.order", 1)),
		"refund.yaml:7 recursive_subflow": callingAgent(mayRefund, strings.Replace(refundFlow, "system_prompt: check", mayRefund, 1)),
		"w8.yaml:5 too_large":             chain,
	} {
		var checked struct {
			Findings []struct {
				Rule, File, Severity string
				Line                 int
			}
		}
		s.post("/validate", source, "Content-Type", "application/vnd.agentforge.bundle+json").into(t, http.StatusOK, &checked)
		var errors []string
		for _, found := range checked.Findings {
			if found.Severity == "error" {
				errors = append(errors, fmt.Sprintf("%s:%d %s", found.File, found.Line, found.Rule))
			}
		}
		require.Equal(t, []string{want}, errors)
	}
}
