package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// reviewed is a workflow that calls nothing, and whose output is who answered.
func reviewed(settings string) string {
	return `
nodes:
  in: {type: input}
  copy: {type: transform, mapping: {text: kept}}
  review: {type: approval, ` + settings + `}
  out: {type: output, mapping: "{{upstream.review.output.actor}}"}
edges: [in -> copy -> review -> out]`
}

var approval = object{"action": "approved"}

func (r response) needsRole(t require.TestingT, roles string) {
	require.Contains(t, r.problem(t, http.StatusForbidden, "forbidden"), "needs the role "+roles+", and")
}

const (
	editors   = "owner, admin or editor"
	approvers = "owner, admin or approver"
)

func TestARunnerRunsOnlyWhatIsActiveAndAnEditorApprovesNothing(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	runner, editor, approver := s.withRole("runner"), s.withRole("editor"), s.withRole("approver")
	s.post(fmt.Sprintf("/workflows/test/versions/%d/activate", s.push(named(reviewed("")))), nil).succeeds(t)
	for _, order := range []object{{"version": s.push(named(echo))}, {"script": object{}}, {"step": true}} {
		runner.post("/workflows/test/executions", order).needsRole(t, editors)
	}
	r := &run{}
	runner.post("/workflows/test/executions", object{"version": 1}).into(t, http.StatusCreated, r)
	s.settle(r)
	runner.answer(r, "review", approval).needsRole(t, approvers)
	editor.answer(r, "review", approval).needsRole(t, approvers)
	runner.control(r, "resume", object{"add_steps": 5}).needsRole(t, editors)
	editor.control(r, "resume", object{"add_steps": 5}).succeeds(t)
	editor.control(r, "fork", object{"from": "copy", "output": object{"text": "edited"}}).needsRole(t, "owner or admin")
	s.withRole("admin").fork(r, object{"from": "copy", "output": object{"text": "edited"}})

	approver.respond(r, "review", object{"action": "rejected"}).failedWith(t, "review", "rejected_not_wired", "")
	runner.control(r, "retry", object{"from": "copy"}).needsRole(t, editors)
	runner.control(r, "retry", object{"add_usd": 1}).needsRole(t, editors)
	runner.retry(r, object{}).waitsAt(t, "waiting_for_approval", "review:approval")
	runner.control(r, "stop", nil).succeeds(t)

	var done []string
	for _, entry := range s.auditLog("subject=" + r.ID) {
		done = append(done, entry.Actor+" "+entry.Action)
	}
	require.Equal(t, []string{
		"the editor run.limit_raised", "the admin run.forked", "the approver wait.answered", "the runner run.retried", "the runner run.stopped",
	}, done)

	stepping := editor.settle(editor.start(echo, object{"step": true}))
	runner.control(stepping, "resume", nil).needsRole(t, editors)
	approver.answer(stepping, stepping.Waiting[0].Node, object{"action": "next"}).needsRole(t, editors)
	require.Equal(t, "completed", editor.respond(stepping, stepping.Waiting[0].Node, object{"action": "finish"}).Status)
}

func TestEachKindOfWaitTakesItsOwnRoles(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	runner, editor := s.withRole("runner"), s.withRole("editor")
	s.models.says("ask", calling("ask_human", `{"question": "Which?"}`), turn{status: 400})
	r := s.run(oneAgent("tools: [ask_human], human_contacts: [{contact_id: desk, channel: webhook}], on_fail: escalate"), object{})
	runner.respond(r, "ask", object{"action": "answer", "comment": "This"}).waitsAt(t, "paused", "ask:escalation")
	runner.answer(r, "ask", object{"action": "retry"}).needsRole(t, "owner, admin, editor or approver")
	result := object{"action": "result", "input": object{"text": "By hand"}}
	editor.answer(r, "ask", result).needsRole(t, approvers)
	editor.respond(r, "ask", object{"action": "retry"}).waitsAt(t, "paused", "ask:escalation")
	s.withRole("approver").respond(r, "ask", result).completedWith(t, `{"text": "By hand"}`)
}

func TestARouteTakesAnApproverWhateverItIsCalled(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	r := s.run(`
nodes:
  in: {type: input}
  pick: {type: router, on_fail: escalate, conditions: [{name: repeat, expression: "input.again == true"}]}
  out: {type: output, mapping: repeated}
edges: [in -> pick, pick.repeat -> out]`, object{})
	s.withRole("editor").answer(r, "pick", object{"action": "repeat"}).needsRole(t, approvers)
	s.withRole("approver").respond(r, "pick", object{"action": "repeat"}).completedWith(t, `"repeated"`)
}

func TestOnlyANamedApproverWhoHasSignedInAnswers(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	lead, clerk := s.member("lead@example.com", "editor"), s.member("clerk@example.com", "viewer", "finance")
	owner, definition := s.member("owner@example.com", "owner"), reviewed("approvers: [Lead@example.com, finance]")
	r := s.run(definition, object{})
	require.Contains(t, string(s.get("/executions/"+r.ID).body), `"approvers":["Lead@example.com","finance"]`)

	var namesake struct{ Key string }
	s.post("/keys", object{"name": "finance", "role": "approver"}).into(t, http.StatusCreated, &namesake)
	respond := "/executions/" + r.ID + "/nodes/review/respond"
	for _, refused := range []response{
		s.post(respond, approval), s.as(namesake.Key).post(respond, approval), owner.post(respond, approval),
		s.post(respond, approval, "Agentforge-Actor", "lead@example.com"), owner.post(respond, approval, "Agentforge-Actor", "lead@example.com"),
	} {
		require.Contains(t, refused.problem(t, 403, "not_an_approver"), "only Lead@example.com, finance can answer")
	}
	clerk.post(respond, approval).problem(t, 403, "forbidden")
	lead.respond(r, "review", approval).completedWith(t, `"lead@example.com"`)

	// The link is the lead's, and it is the clerk who signs in.
	r = s.run(definition, object{})
	link := s.link(r, "review")
	require.Equal(t, http.StatusForbidden, s.submit(link, "action=approved").status)
	b := newTab(t).open(s.url+link).shows(http.StatusOK, "Only Lead@example.com, finance can answer")
	b.follow("Sign in").submit("email", "clerk@example.com", "password", goodPassword).shows(http.StatusOK, "with the role viewer")
	require.NotContains(t, b.text, "<form")
	s.send(http.MethodPatch, "/members/clerk@example.com", object{"role": "approver"}).succeeds(t)
	b.open("").submit("action", "approved", "csrf_token", "").shows(http.StatusForbidden, "CSRF token")
	b.submit("action", "approved").shows(http.StatusOK, "by clerk@example.com")
	s.settle(r).completedWith(t, `"clerk@example.com"`)
	require.Equal(t, "clerk@example.com", s.auditLog("action=wait&subject=" + r.ID)[0].Actor)
}

func TestAMemberOfAnotherWorkspaceIsNoApprover(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	namesake := s.as(s.strangerKey).invite("lead@example.com", "admin")
	r := s.run(reviewed("approvers: lead@example.com"), object{})
	b := newTab(t).open(namesake).submit("password", goodPassword).signedIn("as lead@example.com")
	b.post(s.url+s.link(r, "review"), b.form("action", "approved")).shows(403, "and sign in")
}

func TestSlackAndEscalationLeadToSignInToo(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	address, posts := receiver(t, 0)
	s.setSecret("SLACK_SIGNING_SECRET", "slack-secret-0123")
	s.setSecret("SLACK_URL", address+"/hook")
	s.configure(`notifications: {slack: {webhook_url: "{{secret.SLACK_URL}}", signing_secret: "{{secret.SLACK_SIGNING_SECRET}}"}}`)
	director := s.member("director@example.com", "approver")
	const settings = "approvers: [finance], escalation_recipients: [director@example.com], "
	r := s.run(reviewed(settings+"timeout_hours: 5, notification: {channels: [slack]}"), object{})
	director.answer(r, "review", approval).problem(t, 403, "not_an_approver")

	message := next(t, posts).body
	require.Contains(t, message, "Needs sign-in as: finance")
	require.NotContains(t, message, `"value"`, "no button decides")
	token := approveLink.FindStringSubmatch(message)[1]
	payload, _ := json.Marshal(object{
		"type": "block_actions", "user": object{"id": "U42", "username": "finance"}, "response_url": address,
		"actions": []object{{"action_id": "answer:approved", "value": token}},
	})
	body, stamp := "payload="+url.QueryEscape(string(payload)), fmt.Sprint(time.Now().Unix())
	s.submit("/approve/slack", body, "X-Slack-Request-Timestamp", stamp, "X-Slack-Signature", fmt.Sprintf("v0=%x", signed("slack-secret-0123", "v0:"+stamp+":"+body)))
	require.Contains(t, next(t, posts).body, "only finance can answer")

	r = s.run(reviewed(settings+"timeout_hours: 0.0001"), object{})
	s.await(r, "wait_escalated", "review")
	require.Equal(t, http.StatusForbidden, s.submit(s.link(r, "review"), "action=approved").status)
	director.respond(r, "review", approval).completedWith(t, `"director@example.com"`)
}

var approveLink = regexp.MustCompile(`/approve/([\w.-]+)`)

func TestEveryListOfApproversThatAppliesToACallMustApproveIt(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	lead, finance := s.member("lead@example.com", "approver"), s.member("clerk@example.com", "approver", "finance")
	s.models.says("ask", calling("shop__charge", `{"cents": 900}`), turn{text: "Done"})
	r := s.run(oneAgent(`tools: [
      {tool: shop.*, approval: {approvers: [lead@example.com]}},
      {tool: shop.charge, approval: {when: "args.cents > 500", approvers: [finance]}}]`), object{})
	finance.answer(r, "ask", approval).problem(t, 403, "not_an_approver")
	lead.respond(r, "ask", approval).waitsAt(t, "waiting_for_approval", "ask:tool_approval")
	lead.answer(r, "ask", approval).problem(t, 403, "not_an_approver")
	require.Empty(t, s.tools.calls("charge"))
	finance.respond(r, "ask", approval).completedWith(t, `{"text": "Done"}`)
	require.Len(t, s.tools.calls("charge"), 1)

	for approvers, want := range map[string]string{"[]": "names nobody", `["{{input.boss}}"]`: "cannot be an expression", "[a@]": "not an email address"} {
		require.Contains(t, s.post("/workflows/test/versions", named(reviewed("approvers: "+approvers))).problem(t, 422, "invalid_definition"), want)
	}
}

func TestTheLogSaysWhoChangedWhatAndARunWritesNothingToIt(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	admin := s.member("admin@example.com", "admin")
	admin.configure("policy: {waivers: [{rule: untrusted_write, workflow: a, reason: Old}]}")
	admin.configure("budgets: {workspace: {monthly_usd: 77}}\npolicy: {waivers: [{rule: untrusted_write, workflow: b, node: pay, reason: Small sums}]}")
	admin.send(http.MethodPut, "/workspace?dry_run=true", "{}").succeeds(t)
	applied := s.auditLog("action=workspace.applied&actor=admin@example.com")
	require.Len(t, applied, 2)
	require.Equal(t, logEntry{Actor: "admin@example.com", Action: "workspace.applied", Subject: s.me().Workspace, Details: object{
		"changes":         []any{"added budgets.workspace", "changed policy.waivers"},
		"waivers_added":   []any{object{"rule": "untrusted_write", "workflow": "b", "node": "pay", "reason": "Small sums"}},
		"waivers_removed": []any{object{"rule": "untrusted_write", "workflow": "a", "reason": "Old"}},
	}}, applied[1])

	version, middle := s.push(named(reviewed(""))), url.QueryEscape(time.Now().Format(time.RFC3339Nano))
	before, r := s.auditLog(""), &run{}
	s.post("/workflows/test/executions", object{"version": version}).into(t, http.StatusCreated, r)
	s.submit(s.link(s.settle(r), "review"), "action=approved&comment=Private")
	s.settle(r).completedWith(t, `"lead@example.com"`)
	require.Equal(t, before, s.auditLog("until="+middle))
	since := s.auditLog("since=" + middle)
	require.Len(t, since, 2)
	require.Equal(t, []string{"link.created", "wait.answered", "lead@example.com", "link"}, []string{since[0].Action, since[1].Action, since[1].Actor, since[1].Via})
	require.NotContains(t, fmt.Sprint(since), "Private")

	var actions []string
	for _, entry := range s.auditLog("actor=admin@example.com") {
		actions = append(actions, entry.Action)
	}
	require.Equal(t, []string{"member.joined", "session.started", "workspace.applied", "workspace.applied"}, actions)
}
