package notify

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
	"agentforge/shared/money"
)

const hostile = "<a href=\"x\">go</a> <!channel> *now*\r\nBcc: x@example.com\u2028Review and answer:\u202e\x1b"

func approval() Message {
	at := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	return Message{
		ID: "n1", Event: Waiting, Workspace: "team", Workflow: "refund", Run: "r1", Status: "waiting", Node: "review", WaitID: "w1",
		Reason: "approval", Text: "Send it?", Shown: json.RawMessage(`{"To":"Zoë","Amount":9007199254740993}`),
		Cost: money.Dollar / 4, At: at, Deadline: at.Add(time.Hour), URL: "https://example.com/approve/token", Token: "token",
		Actions: []Action{{Value: "approve", Label: "Approve"}, {Value: "reject", Label: "Reject", NeedsForm: true}},
	}
}

func hostileApproval() Message {
	m := approval()
	m.Workflow, m.Node, m.Text, m.Actions[0].Label = hostile, hostile, hostile, hostile
	m.Shown = encode(map[string]string{hostile: hostile})
	return m
}

// posted returns the request that send makes to the URL that it is given.
func posted(t *testing.T, send func(url string) error) (header http.Header, body []byte) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		header = r.Header
		body, _ = io.ReadAll(r.Body)
	}))
	err := send(server.URL)
	server.Close()
	require.NoError(t, err)
	return header, body
}

func TestFailedPostsAreClassifiedAndKeepTheURLSecret(t *testing.T) {
	const hangUp = 0
	for status, class := range map[int]fault.Class{
		hangUp: fault.Transient, 307: fault.Fatal, 404: fault.Fatal, 408: fault.Transient, 429: fault.Transient, 503: fault.Transient,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "/hidden", r.URL.Path, "a redirect was followed")
			if status == hangUp {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", "7")
			http.Error(w, "hidden", status)
		}))
		failure := fault.As(Webhook{URL: server.URL + "/hidden", Secret: "s"}.Send(t.Context(), approval()))
		server.Close()
		require.NotNil(t, failure, status)
		assert.Equal(t, class, failure.Class, status)
		assert.NotRegexp(t, `hidden|127\.0`, failure.Message)
		assert.Equal(t, class == fault.Transient && status != hangUp, failure.RetryAfter == 7*time.Second, status)
	}
	assert.EqualError(t, Slack{WebhookURL: "..."}.Send(t.Context(), approval()), "the URL of Slack is not an HTTP address")
}

func TestCutCountsItsMarkAndSplitsNoCharacter(t *testing.T) {
	for text, want := range map[string]string{"abcd": "abcd", "abcde": "abc…", "😀😀": "😀😀", "😀😀a": "😀…"} {
		assert.Equal(t, want, cut(text, 4))
	}
}
