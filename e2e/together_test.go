package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests are of guardrails, middleware, sessions, concurrency keys and traces where they meet.

func TestAnAgentFileWithEverythingKeepsOnlyWhatWasLetThrough(t *testing.T) {
	t.Parallel()
	k, asked, answered := newSpanSink(t, nil), newAddress(), newAddress()
	s := newStack(t).sendingTo(k, "")
	s.models.on("Classify", func(_ int, request chat) turn {
		if strings.Contains(request.last(), "rude") {
			return hateful
		}
		return allClear
	})
	s.models.says("ask", turn{text: "Ask " + answered}, turn{text: "A rude answer"}, turn{status: http.StatusServiceUnavailable}, turn{text: "Bye"})
	ask := s.runner(asker+`
session: {key: context.chat}
retry_options: {initial_delay: 0.01, rerun_middleware: true}
guardrails:
  input: [{type: pii, mode: redact}, {type: moderation}]
  output: [{type: pii, mode: redact}, {type: moderation}]
`, "middleware/test.py", `
def before(content, context):
    text = content["parts"][0]["text"]
    context["chat"], context["tries"] = text.split(":")[0], context.get("tries", 0) + 1
    return f"{text} ({context['tries']})"
def after(response, context):
    return response + "!"
`)
	seen := func(r *run) string { return s.shown(r, "input") + s.spans(k, r).text() }

	r := ask("c1: I am " + asked)
	r.completedWith(t, `{"text": "Ask [redacted:email]!"}`)
	require.Equal(t, []string{"input pii redacted", "input moderation passed", "agent pii redacted", "agent moderation passed"}, s.verdicts(r))
	s.requireNowhere(seen(r), asked)
	require.NotContains(t, seen(r)+s.shown(r, "agent"), answered)

	r = ask("c1: Go on")
	r.failedWith(t, "agent", "guardrail_blocked", "blocked the output")
	require.NotContains(t, seen(r)+s.shown(r, "agent"), "rude")

	r = ask("c1: Again")
	r.completedWith(t, `{"text": "Bye!"}`)
	require.Equal(t, []string{"c1: I am [redacted:email] (1)", "Ask [redacted:email]", "c1: Again (2)"}, s.models.heard("ask"))
	require.JSONEq(t, `"c1: Again (2)"`, string(r.Steps[1].Input))
	// The judges' spans have the same name, and no prompt.
	turns := slices.DeleteFunc(s.spans(k, r).named("chat gpt-4o"), func(s span) bool { return s.has["gen_ai.input.messages"] == nil })
	retried := turns[len(turns)-1].has
	require.Contains(t, retried["gen_ai.input.messages"], "c1: Again (2)")
	require.Contains(t, retried["gen_ai.output.messages"], "Bye")

	r = ask("c1: A rude question")
	r.failedWith(t, "input", "guardrail_blocked", "blocked the input")
	require.NotContains(t, seen(r), "rude")

	// The mark has a colon, so before makes "[redacted" of every address.
	ask(asked+": Hello").failedWith(t, "agent", "invalid_session_key", "different people would share one session")
	require.Equal(t, []string{"agent: c1: I am [redacted:email] (1) [] Ask [redacted:email]", "agent: c1: Again (2) [] Bye"}, s.remembered())
}

func TestKeysThatAreRedactedAlikeDoNotTakeTurns(t *testing.T) {
	t.Parallel()
	s, kim, lee := newBareStack(t), newAddress(), newAddress()
	send := s.runner(named("guardrails: {input: [{type: pii, mode: redact}]}\nconcurrency: {key: from, on_conflict: drop}\n" + reviewedEcho))
	var statuses []string
	for _, from := range []string{kim, lee, kim} {
		statuses = append(statuses, send(object{"from": from}).Status)
	}
	require.Equal(t, []string{"waiting_for_approval", "waiting_for_approval", "cancelled"}, statuses)
	s.requireNowhere("", kim, lee)
}

func TestMiddlewareDoesNotHideTheInputsSchemaFromMCPOrTriggers(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	const passOn = "middleware: 'def before(content, context): return content'\n"
	s.offer("list", passOn+echoing("{type: array, items: {type: integer}}"))
	s.overMCP(t).refused("run_list", object{"items": []int{1}}, "as the argument input")

	s.offer("test", passOn+"triggers: [{type: webhook}]\n"+echoing("{type: string}"))
	posted := s.post(s.hookPath(), "42").delivered(t, "started")
	s.settle(&run{ID: posted.ID}).completedWith(t, `"42"`)
}
