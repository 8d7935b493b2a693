package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

// oneAgent is a workflow of one agent, which the model server knows as ask.
func oneAgent(settings string) string {
	return `
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask, ` + settings + `}
  out: {type: output}
edges: [in -> ask -> out]
`
}

const (
	wantsCode = "output_schema: {type: object, required: [code], properties: {code: {type: string}}}"
	noBackoff = "retry_policy: {backoff: none}"
)

func TestAnAgentSendsItsSettingsAndCountsItsCost(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("Be", turn{text: "Hi", usage: object{
		"prompt_tokens": 1000, "completion_tokens": 100,
		"prompt_tokens_details": object{"cached_tokens": 400}, "completion_tokens_details": object{"reasoning_tokens": 60},
	}})
	r := s.settle(s.start(`
nodes:
  in: {type: input}
  ask:
    type: agent
    model: {provider: openai, model_id: gpt-4o, temperature: 0, max_tokens: 200}
    system_prompt: Be brief, {{node.id}}.
    context: [locale]
  out: {type: output, mapping: {text: "{{upstream.ask.output.text}}", cost: "{{execution.cost_usd}}"}}
edges: [in -> ask -> out]`, object{"input": object{"q": "<why>"}, "context": object{"locale": "nl", "private": "unseen"}}))
	// 600 at $2.50 a million, 400 cached at $1.25, 100 at $10.
	r.completedWith(t, `{"text": "Hi", "cost": 0.003}`)
	require.Equal(t, usage{1000, 100, "0.003"}, r.Usage)

	sent := s.models.calls("Be")[0]
	require.Equal(t, []any{"gpt-4o", 0.0, 200, "Bearer model-key-0123456789"}, []any{sent.Model, *sent.Temperature, sent.MaxTokens, sent.authorization})
	require.Len(t, sent.Messages, 2)
	require.True(t, strings.HasPrefix(sent.Messages[0].Content, "Be brief, ask."))
	require.Equal(t, "{\"q\":\"<why>\"}\n\nContext:\n{\"locale\":\"nl\"}", sent.last())
}

func TestAnotherProviderGetsOnlyItsOwnKey(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.configure("providers: {local: {base_url: '" + s.models.url + "'}}\nmodels: {local/org/tiny: {tier: local}}")
	r := s.run(strings.Replace(oneAgent(""), "openai/gpt-4o", "local/org/tiny", 1)+"limits: {max_cost_usd: 0}", object{})
	require.Equal(t, usage{1000, 100, "0"}, r.Usage)
	sent := s.models.calls("ask")[0]
	require.Equal(t, []any{"org/tiny", "", (*float64)(nil)}, []any{sent.Model, sent.authorization, sent.Temperature})
}

func TestJSONIsReadWithNoRepairCall(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const answer = "{\"code\": \"```json\\n{\\\"code\\\": 1}\\n```\"}"
	replies := []string{
		answer,
		"```json\n" + answer + "\n```",
		"Sure! Here it is:\n\n```\n" + answer + "\n```\nAnything else?",
		"With {braces} and a stray { first, " + answer + ` as in {"code": "x"}.`,
		`The form is {"code": "some long example of a text, longer than the answer"}:` + "\n```json\n" + answer + "\n```",
		`<think>Perhaps {"code": "a first draft that is longer than the answer"}</think>` + answer,
	}
	s.models.on("ask", func(n int, _ chat) turn { return turn{text: replies[n-1]} })
	for i := range replies {
		s.run(oneAgent(wantsCode), object{}).completedWith(t, answer)
		require.Len(t, s.models.calls("ask"), i+1)
	}
}

func TestAWrongAnswerIsRepaired(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", turn{text: `{"code": 7}`}, turn{text: `{"draft": {"code": "inner"}, oops`}, turn{text: `{"code": "7"}`}, turn{text: "No."})
	r := s.run(oneAgent(wantsCode), object{})
	r.completedWith(t, `{"code": "7"}`)
	require.Equal(t, 3000, r.Usage.Input)
	calls := s.models.calls("ask")
	require.Contains(t, calls[0].raw, `"response_format":{"json_schema":{`)
	require.Contains(t, calls[1].last(), "code: got number, want string")
	require.Contains(t, calls[2].last(), "not valid")

	r = s.run(oneAgent(wantsCode+", retry_policy: {max_retries: 1}"), object{})
	r.failedWith(t, "ask", "invalid_output", "no JSON object")
	require.Equal(t, 2000, r.Usage.Input, "a failed node still shows what it cost")
}

func TestAPartOfAWrongAnswerIsNotTakenForIt(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	for reply, want := range map[string]string{
		"For input like {} I say:\n```json\n{\"code\": 5}\n```": "got number",
		`{code: 'x', more: {}}`:                                 "not valid",
		`[{"code": "a"}, {"code": "b"}]`:                        "a list",
	} {
		s.models.says("ask", turn{text: reply})
		s.run(oneAgent("output_schema: {properties: {code: {type: string}}}, retry_policy: {max_retries: 0}"), object{}).failedWith(t, "ask", "invalid_output", want)
	}
}

func TestA280KBPromptRuns(t *testing.T) {
	t.Parallel()
	s, long := newStack(t), strings.Repeat("Be thorough. ", 280<<10/13)
	s.run(oneAgent(`prompt: "`+long+`{{input.text}}"`), object{"text": long}).completedWith(t, `{"text": "ask says hello"}`)
	require.True(t, s.models.calls("ask")[0].last() == long+long)
}

func TestAnAgentCallsToolsAndMendsItsMistakes(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.tools.says("charge", mcp.NewToolResultError("card declined"))
	s.models.on("ask", func(n int, request chat) turn {
		if n > 1 {
			return turn{text: "Finished"}
		}
		var dotted string
		for _, tool := range request.Tools {
			if strings.Contains(tool.Function.Name, "find") {
				dotted = tool.Function.Name
			}
		}
		return turn{calls: [][2]string{
			{dotted, `{"id": 9007199254740993}`}, {"shop__look", `{"id": "seven"}`}, {"shop__look", `{"id": `}, {"shop__charge", ""},
		}}
	})
	s.run(oneAgent("tools: [shop.look, shop.*]"), object{}).completedWith(t, `{"text": "Finished"}`)
	second := s.models.calls("ask")[1]
	require.Len(t, second.Tools, 4)
	for i, want := range []string{`{"id":9007199254740993}`, "id: got string, want integer", "not a JSON object", "Error: card declined"} {
		require.Contains(t, second.Messages[3+i].Content, want)
	}
	require.Empty(t, s.tools.calls("look"))
}

func TestAToolThatIsNotListedFailsTheNodeAtOnce(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", turn{calls: [][2]string{{"shop__look", "{}"}, {"shop__charge", "{}"}}})
	s.run(oneAgent("tools: [shop.look]"), object{}).failedWith(t, "ask", "tool_not_allowed", "shop__charge")
	require.Len(t, s.models.calls("ask"), 1)
	require.Len(t, s.models.calls("ask")[0].Tools, 1)
	require.Empty(t, append(s.tools.calls("look"), s.tools.calls("charge")...))
}

func TestWhatBecomesOfAModelsFailures(t *testing.T) {
	t.Parallel()
	for code, test := range map[string]struct {
		reply    turn
		settings string
		calls    int
	}{
		"rate_limit":          {turn{status: 429}, noBackoff, 3},
		"service_unavailable": {turn{status: 503}, "retry_policy: {retryable_errors: [rate_limit]}", 1},
		"quota_exhausted":     {turn{status: 429, error: object{"type": "insufficient_quota"}}, "", 1},
		"model_unauthorized":  {turn{status: 401, error: object{"message": "Wrong key model-key-0123456789"}}, "", 1},
		"model_rejected":      {turn{status: 400}, "", 1},
		"max_tokens":          {turn{text: "Half a sen", finish: "length"}, "", 1},
		"model_refused":       {turn{finish: "content_filter"}, "", 1},
		"model_stopped":       {turn{finish: "novel_reason"}, "", 1},
		"max_iterations":      {calling("shop__look", "{}"), "tools: [shop.look], max_iterations: 3", 4},
	} {
		s := newStack(t)
		s.models.says("ask", test.reply)
		s.run(oneAgent(test.settings), object{}).failedWith(t, "ask", code, "")
		require.Len(t, s.models.calls("ask"), test.calls, code)
		require.NotContains(t, s.stored(), "model-key-0123456789")
	}
}

func TestTransientFailuresAreRetried(t *testing.T) {
	t.Parallel()
	s, hung := newStack(t), newGate(t)
	s.models.on("ask", func(n int, _ chat) turn {
		if n == 1 {
			return turn{status: 429, header: http.Header{"Retry-After-Ms": {"20"}}}
		}
		if n == 2 {
			hung.hold()
		}
		return turn{text: "At last"}
	})
	r := s.run(oneAgent("timeout_seconds: 2, retry_policy: {backoff: none, max_retries: 10}"), object{})
	r.completedWith(t, `{"text": "At last"}`)
	var failures []any
	for _, e := range s.events(r) {
		if failure, failed := e.Data["error"].(object); failed {
			failures = append(failures, failure["code"])
		}
	}
	require.Equal(t, []any{"rate_limit", "timeout"}, failures[:2])
}

func TestWithoutAKeyTheErrorSaysWhatToDo(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.run(oneAgent(""), object{}).failedWith(t, "ask", "model_unauthorized", "--script")
}

func TestAScriptReplacesModelsAndTools(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const definition = `
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask, tools: [shop.charge], retry_policy: {backoff: none}}
  review: {type: approval}
  redo: {type: retry, max_retries: 1}
  look: {type: tool, tool: shop.look, input_mapping: {said: "{{upstream.ask.output.text}}"}}
  out: {type: output}
edges: [in -> ask -> review -> look -> out, review.rejected -> redo -> ask]`
	script := object{}
	require.NoError(t, json.Unmarshal([]byte(`{
		"models": {"ask": [{"fail": "rate_limit"}, {"tool_calls": [{"tool": "shop.charge"}]}, {"text": "first"}, {"text": "second"}]},
		"tools": {"shop.charge": [{"result": {"ok": true}}]}}`), &script))
	twoRounds := func() *run {
		r := s.settle(s.start(definition, object{"script": script}))
		s.restart()
		return s.respond(s.respond(r, "review", object{"action": "rejected"}), "review", object{"action": "approved"})
	}
	twoRounds().failedWith(t, "look", "script_incomplete", "tools.shop.look")
	require.Empty(t, s.tools.calls("look"))

	script["live_tools"] = []string{"shop.look"}
	r := twoRounds()
	r.completedWith(t, `{"said": "second"}`)
	require.True(t, r.Scripted)
	require.Empty(t, s.models.calls("ask"))
	require.Empty(t, s.tools.calls("charge"))
}
