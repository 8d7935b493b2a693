package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	judgedInput  = "input: [{type: moderation, model: openai/gpt-4o-mini}]"
	withoutEmail = "[{type: pii, mode: redact}]"
)

func TestJudgesSessionsAndMiddlewareAreSpansThatAddUp(t *testing.T) {
	t.Parallel()
	k, address := newSpanSink(t, nil), newAddress()
	s := newStack(t).sendingTo(k, "")
	s.models.says("Classify", allClear)
	s.models.says("ask", turn{status: http.StatusServiceUnavailable}, turn{text: "Hello"})
	version := s.push(named(guarded("input: [{type: pii, mode: redact}, {type: moderation, model: openai/gpt-4o-mini}]", `
    guardrails: {output: [{type: moderation, model: openai/gpt-4o-mini}]}, session: {key: input.chat}, prompt: "{{input.text}}",
    retry_options: {initial_delay: 0.01, rerun_middleware: true},
    middleware: "def before(content, context):\n  context['n'] = context.get('n', 0) + 1\n  return content['parts'][0]['text'] + ' try %d' % context['n']"`)))
	say := func(text string) spanTree {
		return s.spans(k, s.settle(s.startOf(version, object{"chat": "c", "text": text})))
	}
	tree := say("First, from " + address)
	require.Equal(t, `
invoke_workflow test
  input in
    chat gpt-4o-mini
  invoke_agent ask
    function the function of ask
    session session.read
    chat gpt-4o !service_unavailable
    function the function of ask
    chat gpt-4o
    chat gpt-4o-mini
    session session.write
  output out`, tree.String())
	// Langfuse counts the cost only of a generation.
	require.Subset(t, tree.named("chat gpt-4o-mini")[0].has, object{"agentforge.call.kind": "guardrail", "langfuse.observation.type": "generation"})
	require.Contains(t, tree.named("chat gpt-4o")[1].has["gen_ai.input.messages"], "First, from [redacted:email] try 2")
	require.NotContains(t, tree.text(), address)

	tree = say("Second")
	session := s.agentSessions("")[0].ID
	require.Subset(t, tree.named("session session.read")[0].has, object{"agentforge.session.turns": 1, "agentforge.session.id": session})
	require.Equal(t, session, tree.roots()[0].has["gen_ai.conversation.id"])
	require.NotContains(t, tree.text(), "First", "earlier turns belong to their own traces")
}

func TestATraceHoldsNothingThatAGuardrailKeptBack(t *testing.T) {
	t.Parallel()
	k, address := newSpanSink(t, nil), newAddress()
	s := newStack(t).sendingTo(k, "")
	s.models.says("Classify", hateful)
	s.models.on("ask", func(_ int, asked chat) turn {
		if strings.Contains(asked.last(), "cut") {
			return turn{text: address, finish: "length"}
		} else if strings.Contains(asked.last(), "tell") {
			return turn{text: address}
		}
		return turn{text: "Hi"}
	})
	const custom = `input: [{type: custom, mode: redact, function: "def run(value, context): return {'passed': False, 'value': 'gone'}"}]`
	for _, each := range []struct{ name, workflow, agent, input, status string }{
		{"an answer that is redacted", "", "guardrails: {output: " + withoutEmail + "}", "tell", "completed"},
		{"an answer that is blocked", "", "guardrails: {output: [{type: pii}]}", "tell", "failed"},
		{"an answer that was never checked", "", "guardrails: {output: [{type: pii}]}", "cut", "failed"},
		{"a workflow's output", "output: " + withoutEmail, "", "tell", "completed"},
		{"an agent's message", "", "guardrails: {input: " + withoutEmail + "}", address, "completed"},
		{"an input that is blocked before it is saved", "input: [{type: pii}]", "", address, "failed"},
		{"an input that a judge blocks", judgedInput, "", address, "failed"},
		{"an input that a function redacts", custom, "", address, "completed"},
	} {
		t.Run(each.name, func(t *testing.T) {
			r := s.run(guarded(each.workflow, each.agent), each.input)
			require.Equal(t, each.status, r.Status, r.Error)
			require.NotContains(t, s.spans(k, r).text(), address)
			if each.workflow == judgedInput {
				require.NotContains(t, s.trace(r, "in", 1, "").raw, address, "tracing keeps no copy of what a judge was shown")
			}
			if each.workflow == custom {
				fork := &run{}
				s.post("/executions/"+r.ID+"/fork", object{"from": "ask"}).into(t, http.StatusCreated, fork)
				require.NotContains(t, s.spans(k, s.settle(fork)).text(), address)
			}
		})
	}
	t.Run("an output that is redacted after a wait", func(t *testing.T) {
		r := s.run(strings.NewReplacer("ask -> out", "ask -> review -> out", "  out:", "  review: {type: approval}\n  out:").Replace(guarded("output: "+withoutEmail, "")), "tell")
		s.traced(r, isSent)
		tree := s.spans(k, s.respond(r, "review", object{"action": "approved"}))
		require.NotContains(t, tree.text(), address)
		require.Equal(t, true, tree.roots()[0].has["agentforge.withheld"])
	})
}

func TestRunsThatAreDroppedOrQueuedAreTraced(t *testing.T) {
	t.Parallel()
	k := newSpanSink(t, nil)
	s := newStack(t).sendingTo(k, "")
	version := s.push(named("concurrency: {key: id, on_conflict: drop}\nmax_concurrent_runs: 1\n" + reviewedEcho))
	holder := s.settle(s.startOf(version, object{"id": 1}))
	dropped, queued, stopped := s.startOf(version, object{"id": 1}), s.startOf(version, object{"id": 2}), s.startOf(version, object{"id": 3})
	require.Equal(t, "\ninvoke_workflow test !concurrency_conflict", s.spans(k, dropped).String())
	s.stop(stopped)
	require.Equal(t, []string{"concurrency_waiting"}, s.spans(k, stopped).roots()[0].events)
	s.stop(holder)
	tree := s.spans(k, s.respond(s.settle(queued), "review", object{"action": "approved"}))
	require.Equal(t, []string{"concurrency_waiting", "concurrency_acquired", "execution_started"}, tree.roots()[0].events)
}
