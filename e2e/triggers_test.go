package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// triggered is a workflow that gives back what started it.
func triggered(triggers string) string {
	return named(`triggers: [` + triggers + `]
nodes:
  in: {type: input, schema: {not: {type: object, required: [bad]}}}
  out: {type: output, mapping: {input: "{{input}}", trigger: "{{context.trigger}}"}}
edges: [in -> out]`)
}

func (s *stack) activateTriggers(triggers string) {
	s.activate(s.push(triggered(triggers))).into(s.t, http.StatusOK, &object{})
}

type shownTrigger struct {
	Name, URL, Secret, Schedule string
	SecretSet                   bool                                     `json:"secret_set"`
	QueueURLs                   []string                                 `json:"queue_urls"`
	NextAt                      time.Time                                `json:"next_at"`
	LastFailure                 struct{ Code, Message, Delivery string } `json:"last_failure"`
}

func (s *stack) triggers() []shownTrigger {
	var page struct{ Items []shownTrigger }
	s.get("/workflows/test/triggers").into(s.t, http.StatusOK, &page)
	return page.Items
}

func (s *stack) hookPath() string {
	address := s.triggers()[0].URL
	return address[strings.Index(address, "/hooks/"):]
}

type triggeredRun struct {
	ID, Workflow string
	Version      int
	StartedBy    string `json:"started_by"`
	Scope        map[string]string
	Output       struct {
		Input   json.RawMessage
		Trigger map[string]string
	}
}

// triggeredRuns waits for some runs to exist, and returns all that do, completed, oldest first.
func (s *stack) triggeredRuns(atLeast int) (all []triggeredRun) {
	var ids []string
	require.Eventually(s.t, func() bool { ids, _ = s.list("?limit=200"); return len(ids) >= atLeast }, time.Minute, 50*time.Millisecond)
	all = make([]triggeredRun, len(ids))
	for i, id := range ids {
		require.Equal(s.t, "completed", s.settle(&run{ID: id}).Status)
		s.get("/executions/"+id).into(s.t, http.StatusOK, &all[len(ids)-1-i])
	}
	return all
}

func standardHeaders(key, id string, at time.Time, body string) []string {
	stamp := strconv.FormatInt(at.Unix(), 10)
	signature := base64.StdEncoding.EncodeToString(signed(key, id+"."+stamp+"."+body))
	return []string{"Authorization", "", "webhook-id", id, "webhook-timestamp", stamp, "webhook-signature", "v1,b2xk v1," + signature}
}

func gitHubHeaders(key, id, event, body string) []string {
	return []string{"Authorization", "", "X-GitHub-Delivery", id, "X-GitHub-Event", event, "X-Hub-Signature-256", "sha256=" + hex.EncodeToString(signed(key, body))}
}

type delivered struct{ Outcome, ID string }

func (r response) delivered(t require.TestingT, outcome string) (answer delivered) {
	r.into(t, map[string]int{"started": http.StatusAccepted, "duplicate": http.StatusOK, "dropped": http.StatusOK, "ignored": http.StatusOK}[outcome], &answer)
	require.Equal(t, outcome, answer.Outcome)
	return answer
}

const hookKey = "a-key-that-both-sides-know"

func TestASignedPostStartsOneRunHoweverOftenItComes(t *testing.T) {
	t.Parallel()
	s, body := newBareStack(t), `{"n": 12345678901234567890}`
	s.activateTriggers("{type: webhook}")
	require.Equal(t, []any{"HOOK_TEST", false}, []any{s.triggers()[0].Secret, s.triggers()[0].SecretSet})
	s.setSecret("HOOK_TEST", "whsec_"+base64.StdEncoding.EncodeToString([]byte(hookKey)))
	require.True(t, s.triggers()[0].SecretSet)
	hook := s.hookPath()
	post := func(id, body string) response {
		return s.post(hook, body, standardHeaders(hookKey, id, time.Now(), body)...)
	}

	var posting sync.WaitGroup
	statuses := make([]int, 4)
	for i := range statuses {
		posting.Go(func() { statuses[i] = post("msg_1", body).status })
	}
	posting.Wait()
	require.ElementsMatch(t, []int{202, 200, 200, 200}, statuses)
	first := s.triggeredRuns(1)[0]
	require.Equal(t, []string{"trigger:webhook", `{"n":12345678901234567890}`, "msg_1"}, []string{first.StartedBy, string(first.Output.Input), first.Output.Trigger["id"]})

	s.activateTriggers("{type: webhook, name: renamed, scope: {team: a}}")
	require.Equal(t, first.ID, post("msg_1", body).delivered(t, "duplicate").ID)
	post("msg_2", "plain {{text}}").delivered(t, "started")
	require.Contains(t, post("msg_3", `{"bad": 1}`).problem(t, http.StatusUnprocessableEntity, "invalid_input"), "does not fit")
	failure := s.triggers()[0].LastFailure
	require.Equal(t, []string{"invalid_input", "msg_3"}, []string{failure.Code, failure.Delivery})
	post("msg_4", "\xff\xfe").problem(t, http.StatusUnprocessableEntity, "invalid_payload")
	all := s.triggeredRuns(2)
	require.Len(t, all, 2)
	require.Equal(t, []any{2, `"plain {{text}}"`, "a"}, []any{all[1].Version, string(all[1].Output.Input), all[1].Scope["team"]})

	s.post("/workflows/test/rollback", nil).into(t, http.StatusOK, &object{})
	require.Equal(t, "webhook", s.triggers()[0].Name)
	s.post("/workflows/test/deactivate", nil).into(t, http.StatusOK, &object{})
	require.Empty(t, s.triggers())
	post("msg_5", body).problem(t, http.StatusUnauthorized, "unauthorized")
}

func TestAPostThatProvesNothingStartsAndLearnsNothing(t *testing.T) {
	t.Parallel()
	s, now := newBareStack(t), time.Now()
	s.activateTriggers("{type: webhook}")
	hook := s.hookPath()
	want := s.post(hook, "{}", "Authorization", "").problem(t, http.StatusUnauthorized, "unauthorized")
	refused := func(path, body string, headers []string) {
		t.Helper()
		require.Equal(t, want, s.post(path, body, headers...).problem(t, http.StatusUnauthorized, "unauthorized"))
	}
	// A secret that is not set is not an empty key.
	refused(hook, "{}", gitHubHeaders("", "1", "push", "{}"))
	refused(hook, "{}", standardHeaders("", "1", now, "{}"))

	s.setSecret("HOOK_TEST", hookKey)
	for _, path := range []string{hook + "-absent", "/hooks/absent/test", hook + "/more/parts"} {
		refused(path, "{}", []string{"Authorization", ""})
		refused(path, "{}", standardHeaders(hookKey, "1", now, "{}"))
	}
	refused(hook, "{}", standardHeaders("another-key", "1", now, "{}"))
	refused(hook, "{ }", standardHeaders(hookKey, "1", now, "{}"))
	refused(hook, "{}", append(standardHeaders(hookKey, "1", now, "{}"), "webhook-id", "2"))
	refused(hook, "{ }", gitHubHeaders(hookKey, "1", "push", "{}"))
	// The text that a signature covers counts only in the parts that it was made of.
	whole := fmt.Sprintf("1.%d.{}", now.Unix())
	refused(hook, whole, gitHubHeaders(hookKey, "1", "push", whole))
	refused(hook, "{}", standardHeaders(hookKey, fmt.Sprintf("1.%d", now.Unix()), now, "{}"))
	require.Empty(t, s.triggers()[0].LastFailure)

	for _, off := range []time.Duration{-10 * time.Minute, 10 * time.Minute} {
		require.Contains(t, s.post(hook, "{}", standardHeaders(hookKey, "1", now.Add(off), "{}")...).problem(t, http.StatusUnauthorized, "unauthorized"), "webhook-timestamp")
	}
	s.get(hook).problem(t, http.StatusMethodNotAllowed, "method_not_allowed")
	require.Empty(t, s.triggeredRuns(0))
}

func TestAKeyThatMayStartRunsMayPost(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.activateTriggers("{type: webhook}")
	bearer := func(role string) []string {
		var made struct{ Key string }
		s.post("/keys", object{"name": role, "role": role}).into(t, http.StatusCreated, &made)
		return []string{"Authorization", "Bearer " + made.Key, "Idempotency-Key", "once"}
	}
	runner := bearer("runner")
	s.post("/hooks/test", "", bearer("viewer")...).problem(t, http.StatusForbidden, "forbidden")
	s.post("/hooks/test", "", "Authorization", "Bearer "+s.strangerKey).problem(t, http.StatusNotFound, "not_found")
	s.post("/hooks/other/test", "", runner...).problem(t, http.StatusForbidden, "forbidden")
	s.post("/hooks/test", "", runner...).delivered(t, "started")
	s.post(s.hookPath(), "", runner...).delivered(t, "duplicate")
	started := s.triggeredRuns(1)[0]
	require.Equal(t, []string{"trigger:webhook (runner)", "{}"}, []string{started.StartedBy, string(started.Output.Input)})
}

func TestGitHubsPostsAreFilteredMappedAndKnownByTheirBodies(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.setSecret("HOOK_GITHUB", hookKey)
	s.activateTriggers(`{type: webhook}, {type: webhook, name: issues, secret: '{{secret.HOOK_GITHUB}}', when: "context.trigger.event == 'issues' and input.action == 'opened'",
  input: {title: "{{input.issue.title}}"}, scope: {ticket: "{{input.issue.number}}"}}`)
	hook := s.hookPath()
	post := func(id, event, body string) response {
		return s.post(hook, body, gitHubHeaders(hookKey, id, event, body)...)
	}
	opened := `{"action": "opened", "issue": {"number": 7, "title": "It leaks"}}`
	post("1", "ping", opened).delivered(t, "ignored")
	post("2", "pull_request", opened).delivered(t, "ignored")
	post("3", "issues", `{}`).delivered(t, "ignored")
	post("4", "issues", opened).delivered(t, "started")
	post("5", "issues", opened).delivered(t, "duplicate")
	post("6", "issues", "payload="+url.QueryEscape(strings.Replace(opened, "7", "8", 1))).delivered(t, "started")
	require.Contains(t, post("7", "issues", `{"action": "opened"}`).problem(t, http.StatusUnprocessableEntity, "invalid_payload"), "issue")
	post("8", "issues", strings.Replace(opened, "It leaks", hookKey, 1)).problem(t, http.StatusUnprocessableEntity, "secret_in_input")
	all := s.triggeredRuns(2)
	require.Len(t, all, 2)
	for i, r := range all {
		require.Equal(t, []string{"trigger:issues", `{"title":"It leaks"}`, strconv.Itoa(7 + i)}, []string{r.StartedBy, string(r.Output.Input), r.Scope["ticket"]})
	}
	require.NotContains(t, s.stored(), hookKey)
}

func TestEachTickStartsItsRunsOnceThoughTwoLookAtIt(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.activateTriggers(`{type: schedule, every: ` + shortInterval + `, inputs: [{repo: a}, {repo: b}], scope: {repo: "{{input.repo}}"}}`)
	s.keepTime()
	s.keepTime()
	require.Eventually(t, func() bool { ids, _ := s.list(""); return len(ids) >= 4 }, time.Minute, 50*time.Millisecond)
	s.post("/workflows/test/deactivate", nil).into(t, http.StatusOK, &object{})
	seen := map[string]bool{}
	for _, r := range s.triggeredRuns(4) {
		firing := r.Output.Trigger["scheduled_at"] + r.Scope["repo"]
		require.False(t, seen[firing], firing)
		require.Equal(t, []string{"trigger:schedule", `{"repo":"` + r.Scope["repo"] + `"}`}, []string{r.StartedBy, string(r.Output.Input)})
		seen[firing] = true
	}
}
