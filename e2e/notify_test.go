package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type posted struct {
	header http.Header
	body   string
}

// receiver takes posts, and refuses the first few.
func receiver(t *testing.T, refusals int32) (address string, posts chan posted) {
	var seen atomic.Int32
	posts = make(chan posted, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); seen.Add(1) > refusals {
			posts <- posted{r.Header, string(body)}
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, posts
}

func next(t *testing.T, posts chan posted) posted {
	select {
	case post := <-posts:
		return post
	case <-time.After(2 * time.Minute):
		require.FailNow(t, "nothing was posted")
		return posted{}
	}
}

func signed(key, text string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// link returns the path of a link to a node's open wait.
func (s *stack) link(r *run, node string) string {
	var link struct{ Path string }
	s.post("/executions/"+r.ID+"/nodes/"+node+"/links", object{"recipient": "lead@example.com"}).into(s.t, http.StatusCreated, &link)
	return link.Path
}

func pathOfLink(address string) string { return address[strings.Index(address, "/approve/"):] }

// submit posts a form as a browser would, with no key.
func (s *stack) submit(path, form string, headers ...string) response {
	return s.post(path, form, append([]string{"Authorization", "", "Content-Type", "application/x-www-form-urlencoded"}, headers...)...)
}

const hostile = "<script>alert(1)</script> <!channel> <https://evil.example|Approve>\r\nBcc: thief@example.com \u202e"

func hostileDraft(s *stack) {
	text, _ := json.Marshal(object{"subject": hostile})
	s.models.says("draft", turn{text: string(text)})
}

func TestAWebhookIsSignedRetriedAndItsLinkDecidesOnce(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	address, posts := receiver(t, 1)
	s.setSecret("HOOK_SECRET", "hook-secret-0123")
	s.configure(fmt.Sprintf(`notifications: {webhook: {url: %q, secret: "{{secret.HOOK_SECRET}}"}}`, address))
	hostileDraft(s)
	r := s.run(draftAndReview(`notification: {channels: [webhook], message: "Send {{upstream.draft.output.subject}}?"}`, ""), object{})

	post := next(t, posts)
	signature := signed("hook-secret-0123", post.header.Get("Webhook-Id")+"."+post.header.Get("Webhook-Timestamp")+"."+post.body)
	require.Equal(t, "v1,"+base64.StdEncoding.EncodeToString(signature), post.header.Get("Webhook-Signature"))
	var body struct {
		Event, Status, Message string
		URL                    string `json:"approval_url"`
	}
	require.NoError(t, json.Unmarshal([]byte(post.body), &body))
	require.Equal(t, []string{"waiting", "Send " + hostile + "?"}, []string{body.Event, body.Message})
	s.await(r, "notification_failed", "")
	s.await(r, "notification_sent", "")
	require.Equal(t, []notification{{"webhook", "", "sent", "", 2}}, s.settle(r).Notifications)

	link := pathOfLink(body.URL)
	for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodGet} {
		require.Equal(t, http.StatusOK, s.send(method, link+"?action=approved", nil, "Authorization", "").status)
	}
	page := string(s.get(link).body)
	require.Contains(t, page, "&lt;script&gt;")
	require.NotContains(t, page, "<script")
	require.NotContains(t, page, "\u202e")
	require.Equal(t, http.StatusForbidden, s.submit(link[:len(link)-2], "action=approved").status)
	s.settle(r).waitsAt(t, "waiting_for_approval", "review:approval")

	statuses := make([]int, 20)
	var group sync.WaitGroup
	for i := range statuses {
		group.Go(func() {
			statuses[i] = s.submit(link, "name=Zo%C3%AB&action="+[]string{"approved", "rejected"}[i%2]).status
		})
	}
	group.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	require.Equal(t, map[int]int{http.StatusOK: 1, http.StatusConflict: 19}, counts)
	require.Contains(t, string(s.get(link).body), "by Zoë (by the webhook link)")
	require.NoError(t, json.Unmarshal([]byte(next(t, posts).body), &body))
	require.Equal(t, []string{"ended", "completed"}, []string{body.Event, body.Status})
}

func TestASlackButtonDecidesInTheNameOfWhoPressedIt(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	address, posts := receiver(t, 0)
	s.setSecret("SLACK_URL", address+"/hook")
	s.setSecret("SLACK_SIGNING_SECRET", "slack-secret-0123")
	s.configure(`notifications: {slack: {webhook_url: "{{secret.SLACK_URL}}", signing_secret: "{{secret.SLACK_SIGNING_SECRET}}"}}`)
	hostileDraft(s)
	r := s.run(draftAndReview("notification: {channels: [slack]}", ""), object{})

	post := next(t, posts)
	require.NotContains(t, post.body, "mrkdwn\":true")
	require.NotContains(t, post.body, `"type":"mrkdwn"`)
	var message struct {
		Blocks []struct {
			Type     string
			Elements []object
		}
	}
	require.NoError(t, json.Unmarshal([]byte(post.body), &message))
	var reject object
	for _, block := range message.Blocks {
		if block.Type == "actions" {
			reject = block.Elements[1]
		}
	}
	payload, _ := json.Marshal(object{"type": "block_actions", "user": object{"id": "U42", "username": "lead"}, "response_url": address + "/reply", "actions": []object{reject}})
	body := "payload=" + url.QueryEscape(string(payload))
	press := func(key string, at time.Time) int {
		stamp := fmt.Sprint(at.Unix())
		return s.submit("/approve/slack", body, "X-Slack-Request-Timestamp", stamp, "X-Slack-Signature", fmt.Sprintf("v0=%x", signed(key, "v0:"+stamp+":"+body))).status
	}
	require.Equal(t, []int{401, 401}, []int{press("another-secret", time.Now()), press("slack-secret-0123", time.Now().Add(-time.Hour))})
	require.Equal(t, http.StatusOK, press("slack-secret-0123", time.Now()))
	s.settle(r).completedWith(t, `"lead (Slack U42)"`)
	require.Contains(t, next(t, posts).body, "by lead (Slack U42)")
	require.Equal(t, http.StatusOK, press("slack-secret-0123", time.Now()))
	require.Contains(t, next(t, posts).body, "already answered")
}

func TestTroubleIsToldOnceToThoseWhoHearOfIt(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	address, posts := receiver(t, 0)
	s.setSecret("SLACK_URL", address)
	s.configure("notifications: {slack: {webhook_url: '{{secret.SLACK_URL}}'}, alerts: {channels: [slack]}}\nbudgets: {workspace: {monthly_usd: 0.004, on_breach: alert}}")
	r := s.run(mapOfWorkers(s, "")+"limits: {max_agent_calls: 0}", numbers(3))
	require.Contains(t, next(t, posts).body, "max_agent_calls is reached")
	s.await(r, "notification_sent", "")
	require.Len(t, s.settle(r).Notifications, 1, "three steps wait at one limit")

	s.models.says("ask", turn{text: "Done"}, turn{status: 400})
	s.run(oneAgent(""), object{})
	require.Contains(t, next(t, posts).body, "$0.0035 of the workspace budget")
	s.run(oneAgent(""), object{})
	require.Contains(t, next(t, posts).body, "model_rejected")
}

func TestThePageHasAFormForAValue(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("draft", turn{text: `{"subject": "Line one\nLine two", "cents": 4900, "ids": [9007199254740993]}`})
	r := s.run(draftAndReview("approval_mode: edit_output, actions: [{value: rejected, requires_input: true}]", ""), object{})
	link := s.link(r, "review")
	require.Contains(t, string(s.get(link).body), `<input name="input.cents" inputmode="decimal" value="4900">`)

	require.Equal(t, 422, s.submit(link, "action=rejected&input.cents=1").status, "a reason is needed")
	refused := s.submit(link, "action=approved&input.cents=many&comment=Kept")
	require.Equal(t, 422, refused.status)
	require.Regexp(t, `(?s)cannot be read as a number.*value="many".*Kept`, string(refused.body))
	require.Equal(t, http.StatusOK, s.submit(link, "action=approved&input.cents=490&input.subject=Line+one%0D%0ALine+two").status)
	s.settle(r).completedWith(t, `{"cents": 490, "ids": [9007199254740993], "subject": "Line one\nLine two"}`)
}

func TestALinkFromAnEarlierRoundDecidesNothing(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(reviewLoop, object{})
	first := s.link(r, "review")
	require.Equal(t, http.StatusOK, s.submit(first, "action=rejected&comment=Shorter").status)
	s.settle(r)
	again := s.submit(first, "action=approved")
	require.Equal(t, http.StatusConflict, again.status)
	require.Contains(t, string(again.body), "Answered “rejected” by lead@example.com")
	s.settle(r).waitsAt(t, "waiting_for_approval", "review:approval")
}
