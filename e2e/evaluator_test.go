package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

const judged = `system_prompt: judge, judge_model: openai/gpt-4o, criteria: [{name: a, weight: 0.1}, {name: b, weight: 0.2}, {name: c, weight: 0.7}]`

func scoring(a, b, c float64, reasoning string) turn {
	return turn{text: fmt.Sprintf(`{"reasoning": %q, "scores": {"a": %v, "b": %v, "c": %v}}`, reasoning, a, b, c)}
}

func draftAndCheck(settings, edges string) string {
	return `
nodes:
  in: {type: input}
  draft: {type: agent, model: openai/gpt-4o, system_prompt: draft, prompt: "Write about {{input.topic}}"}
  check: {type: evaluator, ` + settings + `}
  out: {type: output}
edges: [in -> draft -> check -> out` + edges + "]\n"
}

var rain = object{"topic": "rain"}

func TestAScoreEqualToTheThresholdPasses(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	// In floating point these weights and scores come to 0.7999999999999999.
	s.models.says("judge", turn{text: `{"reasoning": "Fine", "scores": {"a": 7}}`}, scoring(1, 0, 1, "Fine"), scoring(0.99, 0, 1, "Nearly"))
	r := s.run(draftAndCheck(judged+", passing_threshold: 0.8", ""), rain)
	r.completedWith(t, `{"text": "draft says hello"}`)
	require.JSONEq(t, `{"score": 0.8, "passed": true, "criteria": {"a": 1, "b": 0, "c": 1}, "reasoning": "Fine",
		"value": {"text": "draft says hello"}, "winner": "draft", "candidates": {}}`, string(r.Steps[2].Output))
	require.Equal(t, []any{`"Write about rain"`, `{"text":"draft says hello"}`, 2}, []any{string(r.Steps[1].Input), string(r.Steps[3].Input), r.Steps[2].Turns})
	require.JSONEq(t, `{"input": "Write about rain", "output": "draft says hello"}`, s.models.calls("judge")[0].last())
	s.run(draftAndCheck(judged+", passing_threshold: 0.8", ""), rain).failedWith(t, "check", "fail_not_wired", "fail")
}

func TestWhatFollowsAFailedEvaluation(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("judge", scoring(0, 0, 0.5, "Too dry"))
	s.models.on("draft", func(n int, _ chat) turn { return turn{text: fmt.Sprint("Draft ", n)} })

	r := s.run(draftAndCheck(judged+", on_fail: fail", ", check.error -> out"), rain)
	r.failedWith(t, "check", "evaluation_failed", "0.35: Too dry")
	require.Contains(t, string(r.Steps[2].Output), `"score":0.35`)

	s.run(draftAndCheck(judged+", on_fail: fallback_branch", ", check.fail -> out"), rain).completedWith(t, `{"text": "Draft 2"}`)

	r = s.run(draftAndCheck(judged+", on_fail: retry_upstream, max_retries: 1", ""), rain)
	r.failedWith(t, "check", "evaluation_failed", "Too dry")
	require.Equal(t, "in draft check check_retry draft check:failed", r.path())
	require.Regexp(t, `(?s)^Write about rain.*Your last answer:\nDraft 3.*Feedback from check:.*Too dry`, s.models.calls("draft")[3].last())

	s.run(draftAndCheck(judged+", on_fail: retry_upstream", ", check.fail -> out"), rain).completedWith(t, `{"text": "Draft 7"}`)
}

func TestOfSeveralInputsTheBestIsPassedOn(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.on("judge", func(_ int, request chat) turn {
		if strings.Contains(request.last(), "two says") {
			return scoring(1, 1, 0.9, "Best")
		}
		return scoring(1, 1, 0.8, "Good")
	})
	r := s.run(`
nodes:
  in: {type: input}
  one: {type: agent, model: openai/gpt-4o, system_prompt: one}
  two: {type: agent, model: openai/gpt-4o, system_prompt: two}
  check: {type: evaluator, `+judged+`}
  out: {type: output}
edges: ["in -> [one, two] -> check -> out", in -> check]`, rain)
	r.completedWith(t, `{"text": "two says hello"}`)
	require.Len(t, s.models.calls("judge"), 2, "the input is no candidate")
	require.Contains(t, string(r.Steps[3].Output), `"one":{"criteria":{"a":1,"b":1,"c":0.8},"passed":true,"reasoning":"Good","score":0.86}`)
}

func TestEvaluatingByASchemaOrAFunction(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	check := func(settings string, input any) *run {
		return s.run("nodes:\n  in: {type: input}\n  check: {type: evaluator, "+settings+
			"}\n  out: {type: output, mapping: \"{{[upstream.check.output.passed, upstream.check.output.score, upstream.check.output.reasoning]}}\"}\n"+
			"edges: [in -> check -> out, check.fail -> out]", input)
	}
	check("schema: {required: [a]}", object{"a": 1}).completedWith(t, `[true, 1, "It fits the schema."]`)
	check("schema: {required: [a]}", object{}).completedWith(t, `[false, 0, "It does not fit the schema: missing property 'a'"]`)

	const echo = `function: "def run(value, context): return value['is']"`
	check(echo, object{"is": false}).completedWith(t, `[false, 0, ""]`)
	check(echo, object{"is": 0.7}).completedWith(t, `[true, 0.7, ""]`)
	check(echo, object{"is": object{"passed": false, "score": 0.9, "reasoning": "Rude"}}).completedWith(t, `[false, 0.9, "Rude"]`)
	check(echo, object{"is": 7}).failedWith(t, "check", "invalid_output", "returned 7")
}

func TestRetryUpstreamRepeatsOnlyTheBranchThatWasTaken(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.tools.says("charge", mcp.NewToolResultError("wrong amount"), done)
	r := s.run(`
nodes:
  in: {type: input}
  route: {type: router, conditions: [{name: small, expression: "false", target: quick}, {name: large, expression: "true", target: careful}]}
  quick: {type: agent, model: openai/gpt-4o, system_prompt: quick}
  careful: {type: agent, model: openai/gpt-4o, system_prompt: careful}
  charge: {type: tool, tool: shop.charge, on_fail: retry_upstream}
  out: {type: output}
edges: [in -> route, "[quick, careful] -> charge -> out"]`, object{})
	r.completedWith(t, `{"done": true}`)
	require.Empty(t, s.models.calls("quick"))
	require.Contains(t, s.models.calls("careful")[1].last(), "wrong amount")

	s.models.says("last", turn{status: 400}, turn{text: "Done"})
	s.run(`
nodes:
  in: {type: input}
  route: {type: router, conditions: [{name: pay, expression: "false", target: charge}, {name: skip, expression: "true", target: last}]}
  charge: {type: tool, tool: shop.charge}
  last: {type: agent, model: openai/gpt-4o, system_prompt: last, on_fail: retry_upstream}
  out: {type: output}
edges: [in -> route, charge -> last -> out]`, object{}).completedWith(t, `{"text": "Done"}`)
	require.Len(t, s.tools.calls("charge"), 2)
}

func TestCodeThatRunsAwayFailsItsNodeAndNothingElse(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	transform := func(seconds int, body string) *run {
		return s.run(fmt.Sprintf("nodes:\n  in: {type: input}\n  code: {type: transform, timeout_seconds: %d, function: %q}\n  out: {type: output}\nedges: [in -> code -> out]",
			seconds, "def run(value, context):\n"+body), object{"n": 9007199254740993})
	}
	transform(2, "  while True: pass").failedWith(t, "code", "function_timeout", "code")
	transform(60, "  kept = []\n  while True: kept.append('x' * 1000000)").failedWith(t, "code", "function_out_of_memory", "256")
	transform(60, "  return value['m']").failedWith(t, "code", "function_failed", "code:2")
	transform(60, "  return value['n'] + 2").completedWith(t, "9007199254740995")
}

func TestAModelChoosesARoute(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("route", turn{text: `{"reason": "?", "route": "admin"}`}, turn{text: `{"reason": "It is about an invoice", "route": "billing"}`}, turn{text: "Other."})
	const definition = `
nodes:
  in: {type: input}
  route:
    type: router
    routing_mode: llm_based
    model: openai/gpt-4o
    system_prompt: route
    conditions: [{name: other}, {name: billing, description: Invoices and refunds}]
  billing: {type: output, mapping: "{{upstream.route.output}}"}
  other: {type: output}
edges: [in -> route, route.billing -> billing, route.other -> other]`
	s.run(definition, object{"text": "Charged twice"}).completedWith(t, `{"reason": "It is about an invoice", "route": "billing"}`)
	require.Contains(t, s.models.calls("route")[0].Messages[0].Content, "- billing: Invoices and refunds")
	s.run(definition, object{"text": "Hello"}).completedWith(t, `{"text": "Hello"}`)
}

func TestFeedbackReachesAgentsInsideAMapOfSubflows(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.runBundle(bundle(`
nodes:
  in: {type: input}
  call: {type: subflow, workflow: child}
  check: {type: evaluator, on_fail: retry_upstream, max_retries: 1, function: "def run(value, context): return {'passed': False, 'feedback': 'Too dry'}"}
  out: {type: output}
edges: [in -> call -> check -> out]`, "child.yaml", "name: child"+oneMap("node: {type: agent, model: openai/gpt-4o, system_prompt: draft}")), object{"input": numbers(1)})
	r.failedWith(t, "check", "evaluation_failed", "Too dry")
	require.Regexp(t, `(?s)^0\n.*Feedback from check:.*Too dry`, s.models.calls("draft")[1].last())
}
