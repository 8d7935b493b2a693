package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func draftAndReview(settings, output string) string {
	return `
nodes:
  in: {type: input}
  draft: {type: agent, model: openai/gpt-4o, system_prompt: draft, output_schema: {type: object, required: [subject], properties: {subject: {type: string}, cents: {type: integer}}}}
  review: {type: approval, ` + settings + `}
  out: {type: output, ` + output + `}
  refused: {type: output, mapping: "{{upstream.review.output.actor}}"}
edges: [in -> draft -> review -> out, review.rejected -> refused]
`
}

var drafted = turn{text: `{"subject": "Refund", "cents": 4900}`}

func TestAPersonProvidesInputThatFitsASchema(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("draft", drafted)
	r := s.run(draftAndReview("approval_mode: provide_input, input_schema: {type: object, required: [code], properties: {code: {type: integer}}}", ""), object{})
	s.answer(r, "review", object{"action": "approved", "comment": "fine"}).problem(t, 422, "input_required")
	require.Contains(t, s.answer(r, "review", object{"action": "approved", "input": object{"code": "x"}}).problem(t, 422, "invalid_input"), "want integer")
	s.respond(r, "review", object{"action": "approved", "input": object{"code": 7}}).completedWith(t, `{"cents": 4900, "code": 7, "subject": "Refund"}`)
}

func TestAnEditReplacesTheOutputForAllThatFollows(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("draft", drafted)
	r := s.run(draftAndReview("approval_mode: edit_output", `mapping: ["{{upstream.draft.output.cents}}", "{{upstream.review.output.value.cents}}"]`), object{})
	require.Contains(t, s.answer(r, "review", object{"action": "approved", "input": object{"cents": 1}}).problem(t, 422, "invalid_input"), "subject")
	r = s.respond(r, "review", object{"action": "approved", "input": object{"subject": "Refund", "cents": 490}})
	r.completedWith(t, `[490, 490]`)
	require.JSONEq(t, drafted.text, string(r.Steps[1].Output), "the agent's own step keeps what it said")

	s.respond(s.run(draftAndReview("approval_mode: edit_output", ""), object{}), "review", object{"action": "approved"}).completedWith(t, drafted.text)
}

func TestAnApprovalTimesOut(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("draft", drafted)
	const soon = "timeout_hours: 0.0002, "
	var started []*run
	for _, settings := range []string{"on_timeout: auto_approve", "on_timeout: auto_reject", "escalation_recipients: [director@example.com]"} {
		started = append(started, s.start(draftAndReview(soon+settings, ""), object{}))
	}
	for i, output := range []string{drafted.text, `"agentforge:timeout"`} {
		s.await(started[i], "execution_completed", "")
		s.settle(started[i]).completedWith(t, output)
	}
	s.answer(started[0], "review", object{"action": "rejected"}).problem(t, http.StatusConflict, "already_decided")

	s.await(started[2], "wait_escalated", "review")
	s.await(started[2], "notification_sent", "")
	r := s.respond(started[2], "review", object{"action": "approved"})
	r.completedWith(t, drafted.text)
	require.Equal(t, "director@example.com", r.Notifications[0].Recipient)
}

// requireOneOutcome checks a run whose approval raced its rejection by timeout.
func (s *stack) requireOneOutcome(r *run, answered response) {
	s.settle(r).completedWith(s.t, map[int]string{http.StatusOK: drafted.text, http.StatusConflict: `"agentforge:timeout"`}[answered.status])
	decisions := 0
	for _, e := range s.events(r) {
		decisions += map[string]int{"node_answered": 1}[e.Type]
	}
	require.Equal(s.t, 1, decisions)
}

func TestEachCallOfATurnIsApprovedOnItsOwn(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", turn{calls: [][2]string{
		{"shop__charge", `{"id": 1, "cents": 500}`}, {"shop__charge", `{"id": 2, "cents": 90000}`}, {"shop__charge", `{"id": 3}`}, {"shop__charge", `{"id": "bad"}`},
	}}, calling("shop__charge", `{"id": 2, "cents": 90000}`), turn{text: "Done"})
	r := s.run(oneAgent(`tools: [{tool: shop.charge, approval: {when: "args.cents > 1000"}}]`), object{})
	r.waitsAt(t, "waiting_for_approval", "ask:tool_approval", "ask:tool_approval")
	require.Len(t, s.tools.calls("charge"), 1, "a small one needs nobody, and one whose condition cannot be evaluated asks")
	require.JSONEq(t, `{"tool": "shop.charge", "arguments": {"id": 2, "cents": 90000}}`, string(r.Waiting[0].Show))
	large, unclear := r.Waiting[0].WaitID, r.Waiting[1].WaitID

	s.respond(r, "ask", object{"action": "rejected", "comment": "Which amount?", "wait_id": unclear}).waitsAt(t, "waiting_for_approval", "ask:tool_approval")
	s.restart()
	r = s.respond(r, "ask", object{"action": "approved", "wait_id": large})
	r.waitsAt(t, "waiting_for_approval", "ask:tool_approval")
	require.Len(t, s.tools.calls("charge"), 2, "the same arguments in another call are asked about again")
	told := s.models.calls("ask")[1].Messages
	require.Contains(t, told[5].Content, "rejected this call, and it was not made. Which amount?")
	require.Contains(t, told[6].Content, "want integer")
	s.respond(r, "ask", object{"action": "rejected"}).completedWith(t, `{"text": "Done"}`)
	require.Len(t, s.tools.calls("charge"), 2)
}

func TestAnAgentAsksOnlyItsOwnContacts(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", calling("ask_human", `{"question": "May I?", "contact": "stranger@example.com"}`),
		calling("ask_human", `{"question": "Which plan?", "contact": "sales"}`), turn{text: "Done"})
	r := s.run(oneAgent(`tools: [ask_human], human_contacts: [legal@example.com, {contact_id: sales, email: sales@example.com}]`), object{})
	r.waitsAt(t, "waiting_for_approval", "ask:question")
	s.await(r, "notification_sent", "")
	s.answer(r, "ask", object{"action": "answer"}).problem(t, 422, "input_required")
	r = s.respond(r, "ask", object{"action": "answer", "comment": "The team plan"})
	r.completedWith(t, `{"text": "Done"}`)
	require.Equal(t, "The team plan", s.models.calls("ask")[2].last())
	require.Equal(t, []notification{{"email", "sales@example.com", "sent", "", 1}}, r.Notifications)
}

func TestAFailureIsEscalatedToAPerson(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", calling("shop__charge", "{}"), turn{status: 400}, turn{status: 400}, turn{text: "Done"}, turn{status: 400})
	definition := oneAgent("tools: [shop.charge], on_fail: escalate")
	r := s.run(definition, object{})
	for range 2 {
		r.waitsAt(t, "paused", "ask:escalation")
		r = s.respond(r, "ask", object{"action": "retry"})
	}
	r.completedWith(t, `{"text": "Done"}`)
	require.Len(t, s.tools.calls("charge"), 1)

	s.respond(s.run(definition, object{}), "ask", object{"action": "result", "comment": "By hand"}).completedWith(t, `{"text": "By hand"}`)
	s.respond(s.run(definition, object{}), "ask", object{"action": "fail"}).failedWith(t, "ask", "model_rejected", "400")

	r = s.run(draftAndCheck("schema: {required: [missing]}, on_fail: escalate", ""), rain)
	r.waitsAt(t, "paused", "check:escalation")
	s.respond(r, "check", object{"action": "pass"}).completedWith(t, `{"text": "draft says hello"}`)

	s.models.says("item", turn{text: "One"}, turn{status: 400}, turn{text: "Two"})
	r = s.run(oneMap("on_fail: escalate, max_concurrency: 1, node: {type: agent, model: openai/gpt-4o, system_prompt: item}"), numbers(2))
	r.waitsAt(t, "paused", "each:escalation")
	s.respond(r, "each", object{"action": "retry"}).completedWith(t, `{"errors": [], "items": [{"text": "One"}, {"text": "Two"}]}`)
}

func TestStepModePausesBeforeEachNode(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.settle(s.start(strings.Replace(approvalBesideWork, "type: approval", "type: transform, mapping: 1", 1), object{"step": true}))
	r.waitsAt(t, "paused", "work:step", "review:step")
	require.Empty(t, s.models.calls("work"))
	r = s.respond(r, "work", object{"action": "next"})
	require.Equal(t, "in work review:waiting", r.path())
	s.resume(r, object{}).waitsAt(t, "paused", "out:step")
	require.Equal(t, "completed", s.resume(r, object{}).Status)

	r = s.settle(s.start(approvalBesideWork, object{"step": true}))
	s.respond(r, "work", object{"action": "finish"}).waitsAt(t, "waiting_for_approval", "review:approval")
}
