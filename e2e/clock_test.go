//go:build !localstack

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
)

// newClockedStack returns a stack whose clock can be put forward.
func newClockedStack(t *testing.T) (*stack, func(time.Duration)) {
	var ahead atomic.Int64
	s := newEmbedded(t, func(options *embedded.Options) {
		options.Now = func() time.Time { return time.Now().UTC().Add(time.Duration(ahead.Load())) }
	}).withServers()
	s.models.says("draft", drafted)
	return s, func(by time.Duration) { ahead.Add(int64(by)) }
}

func TestADeadlineSurvivesARestartAndWaitingIsNoWorkingTime(t *testing.T) {
	t.Parallel()
	s, advance := newClockedStack(t)
	r := s.run(draftAndReview("timeout_hours: 24, on_timeout: auto_approve", ""), object{})
	link := s.link(r, "review")
	advance(23 * time.Hour)
	s.restart()
	s.resume(r, object{}).waitsAt(t, "waiting_for_approval", "review:approval")

	advance(time.Hour)
	s.restart()
	s.await(r, "execution_completed", "")
	s.settle(r).completedWith(t, drafted.text)

	advance(8 * 24 * time.Hour)
	expired := s.get(link)
	require.Equal(t, http.StatusGone, expired.status)
	require.Contains(t, string(expired.body), "Answered “approved” by agentforge:timeout")
	require.NotContains(t, string(expired.body), "Refund")
}

func TestResumingSendsANewLinkOnceTheOldOneIsStale(t *testing.T) {
	t.Parallel()
	s, advance := newClockedStack(t)
	address, posts := receiver(t, 0)
	s.setSecret("HOOK", "shared")
	s.configure(fmt.Sprintf("notifications: {webhook: {url: %q, secret: '{{secret.HOOK}}', events: [waiting]}}", address))
	nextLink := func() string {
		var body struct {
			URL string `json:"approval_url"`
		}
		require.NoError(t, json.Unmarshal([]byte(next(t, posts).body), &body))
		return pathOfLink(body.URL)
	}
	r := s.run(draftAndReview("", ""), object{})
	old := nextLink()
	s.await(r, "notification_sent", "")
	require.Len(t, s.resume(r, object{}).Notifications, 1)

	advance(8 * 24 * time.Hour)
	s.resume(r, object{})
	require.Equal(t, []int{http.StatusGone, http.StatusOK}, []int{s.get(old).status, s.get(nextLink()).status})
}

func TestAnAnswerThatIsTooLateLeavesNoRunBehind(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.models.says("draft", drafted)
	p.write("flow.yaml", named(draftAndReview("timeout_hours: 0.0015, on_timeout: auto_approve", "")))
	r := p.run(3, "run", "flow.yaml")
	<-time.After(time.Until(r.Waiting[0].Deadline)) // the binary has no clock but the machine's
	require.Contains(t, p.exec(1, "respond", r.ID, "review", "--action", "rejected").stderr.String(), "agentforge:timeout")
	require.Equal(t, "completed", p.runs()[0].Status)
}

func TestAnAnswerThatRacesTheTimeoutGivesOneOutcome(t *testing.T) {
	t.Parallel()
	s, advance := newClockedStack(t)
	for round := range 20 {
		r := s.run(draftAndReview("timeout_hours: 1, on_timeout: auto_reject", ""), object{})
		var answered response
		var group sync.WaitGroup
		if round == 0 {
			advance(time.Hour) // no timer has run, and the answer is too late all the same
		}
		group.Go(func() { answered = s.answer(r, "review", approved) })
		group.Go(func() { advance(time.Hour); s.control(r, "resume", nil) })
		group.Wait()
		require.True(t, round > 0 || answered.status == http.StatusConflict)
		s.requireOneOutcome(r, answered)
	}
}

func TestANewMonthHasItsOwnBudget(t *testing.T) {
	t.Parallel()
	s, advance := newClockedStack(t)
	s.configure(s.tools.config() + "budgets: {workspace: {monthly_usd: 0.004}}")
	s.models.on("ask", askTwice)
	r := s.run(oneAgent("tools: [shop.upsert]"), object{})
	r.waitsAt(t, "paused", "ask:budget")
	advance(32 * 24 * time.Hour)
	s.resume(r, object{}).completedWith(t, `{"text": "Done"}`)
	require.Equal(t, "0.0035", s.months()[0].Spent.String())
}

func TestOneLargeCallDoesNotUseUpAMonth(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.configure("budgets: {workspace: {monthly_usd: 1, on_breach: block}}")
	s.run(oneAgent(""), string(make([]byte, 500_000))).waitsAt(t, "paused", "ask:budget")
	require.Equal(t, "completed", s.run(oneAgent(""), object{}).Status)
}

func TestTheCommandsThatControlARun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.models.says("draft", turn{status: 400}, drafted)
	flow := named(draftAndReview("notification: {recipients: [lead@example.com]}", ""))
	p.write("flow.yaml", flow)
	require.Contains(t, p.exec(1, "run", "flow.yaml").stdout.String(), "runs retry")
	id := p.runs()[0].ID

	require.Contains(t, p.exec(3, "runs", "retry", id).stderr.String(), "http://127.0.0.1:3000/approve/")
	mails, _ := filepath.Glob(filepath.Join(p.dir, ".agentforge", "outbox", "*.eml"))
	require.Len(t, mails, 1)
	mail, err := os.ReadFile(mails[0])
	require.NoError(t, err)
	require.Contains(t, string(mail), "lead@example.com")
	require.Contains(t, p.exec(0, "runs", "show", id, "--full").stdout.String(), `output: {"cents":4900,"subject":"Refund"}`)

	p.write("flow.yaml", flow+"description: changed")
	fork := p.run(3, "runs", "fork", id, "flow.yaml", "--from", "draft", "--output", `{"subject": "Mine"}`, "--step")
	fork.waitsAt(t, "paused", "review:step")
	require.Equal(t, 2, fork.Version)
	p.run(3, "runs", "resume", fork.ID).waitsAt(t, "waiting_for_approval", "review:approval")

	require.Equal(t, "cancelled", p.run(0, "runs", "stop", id, "--actor", "Zoë").Status)
	require.Contains(t, p.exec(1, "runs", "resume", id).stdout.String(), "Stopped by Zoë")
	require.Equal(t, fork.ID+"\nStopped.\n", p.exec(0, "runs", "stop", "--workflow", "test").stdout.String())
	p.exec(2, "runs", "stop")
}

func TestAStopReachesARunInAnotherProcess(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(oneAgent("tools: [shop.upsert]")))
	held := p.models.holdCall(t, "ask", 1, askTwice)
	running := p.start("run", "flow.yaml")
	<-held.reached
	p.exec(0, "runs", "stop", p.runs()[0].ID)
	require.Contains(t, running.ends(1).stdout.String(), "cancelled")
	require.Empty(t, p.tools.calls("upsert"))
}

func TestAToolCallThatTakesMinutesIsNotDispatchedAgain(t *testing.T) {
	t.Parallel()
	s, advance := newClockedStack(t)
	working := newGate(t)
	s.tools.on("upsert", func(int, toolCall) *mcp.CallToolResult { working.hold(); return done })
	r := s.start(oneTool("tool: shop.upsert, timeout_seconds: 840"), object{})
	<-working.reached
	for range 13 {
		advance(time.Minute)
		s.control(r, "resume", nil).into(t, http.StatusOK, &run{})
	}
	working.open()
	s.settle(r).completedWith(t, `{"done": true}`)
	require.Len(t, s.tools.calls("upsert"), 1)
}
