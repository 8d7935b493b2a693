package notify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
)

// sendToSlack holds what arrives to Slack's limits, and to being plain text.
func sendToSlack(t *testing.T, interactive bool, m Message) (body string, buttons []button) {
	_, data := posted(t, func(url string) error { return Slack{url, interactive}.Send(t.Context(), m) })
	var sent struct {
		Text   string
		Blocks []struct {
			Type     string
			Text     plainText
			Elements json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal(data, &sent))
	fits := func(text plainText, limit int) {
		assert.Equal(t, "plain_text", text.Type)
		assert.NotEmpty(t, strings.TrimSpace(text.Text))
		assert.LessOrEqual(t, len(utf16.Encode([]rune(text.Text))), limit)
		assert.NotRegexp(t, "[\r\u2028\u202e\x1b]", text.Text)
	}
	for _, b := range sent.Blocks {
		switch b.Type {
		case "actions":
			require.NoError(t, json.Unmarshal(b.Elements, &buttons))
		case "context":
			var texts []plainText
			require.NoError(t, json.Unmarshal(b.Elements, &texts))
			fits(texts[0], 3000)
		default:
			fits(b.Text, map[string]int{"header": 150, "section": 3000}[b.Type])
		}
	}
	for _, b := range buttons {
		fits(b.Text, 75)
	}
	assert.LessOrEqual(t, len(buttons), 25)
	assert.LessOrEqual(t, len(sent.Blocks), 50)
	assert.Less(t, len(data), 13_000)
	assert.NotRegexp(t, "[<>\n]", sent.Text)
	assert.Contains(t, string(data), `"mrkdwn":false,"unfurl_links":false,"unfurl_media":false`)
	return string(data), buttons
}

func TestOnlyAnInteractiveActionWithoutAFormDecides(t *testing.T) {
	m := approval()
	targets := func(interactive bool) (all []string) {
		body, buttons := sendToSlack(t, interactive, m)
		assert.NotContains(t, body, "was cut")
		for _, b := range buttons {
			all = append(all, b.ActionID+" "+b.Value+b.URL)
		}
		return all
	}
	assert.Equal(t, []string{"open:0 " + m.URL, "open:1 " + m.URL}, targets(false))
	assert.Equal(t, []string{"answer:approve token", "open:1 " + m.URL, "open " + m.URL}, targets(true))
	m.URL = ""
	assert.Empty(t, targets(false))
}

func TestHostileTextStaysTextInSlack(t *testing.T) {
	body, _ := sendToSlack(t, true, hostileApproval())
	assert.Contains(t, body, "[U+202E]")
}

func TestOversizedMessagesAreCutToSlacksLimits(t *testing.T) {
	tokenLengths := []int{2500, 1200, 1}
	if testing.Short() {
		tokenLengths = tokenLengths[:1]
	}
	for _, character := range []string{"x", "<", "😀", "\u202e"} {
		for _, tokenLength := range tokenLengths {
			m, long, shown := approval(), strings.Repeat(character, 3001), map[string]string{"": ""}
			m.Workspace, m.Workflow, m.Run, m.Node, m.Text = long, long, long, long, long
			m.Token = strings.Repeat("t", tokenLength)
			m.URL += m.Token
			for i := range 30 {
				shown[fmt.Sprint(i, long)] = long
				m.Actions = append(m.Actions, Action{Value: fmt.Sprint(i), Label: long})
			}
			m.Shown = encode(shown)
			body, buttons := sendToSlack(t, true, m)
			assert.Contains(t, body, "The page has all of it.")
			assert.Equal(t, m.URL, buttons[len(buttons)-1].URL)
		}
	}
}

func TestParseSlackPress(t *testing.T) {
	parse := func(action string) (*SlackPress, error) {
		return ParseSlackPress([]byte("payload=" + url.QueryEscape(
			`{"type":"block_actions","user":{"id":"U1","username":"lead"},"response_url":"reply","actions":[`+action+`]}`)))
	}
	press, err := parse(`{"action_id":"answer:approve","value":"token"}`)
	require.NoError(t, err)
	assert.Equal(t, &SlackPress{Token: "token", Action: "approve", UserID: "U1", UserName: "lead", ResponseURL: "reply"}, press)
	press, err = parse(`{"action_id":"open:0"}`)
	require.NoError(t, err)
	assert.Empty(t, press.Token)
	_, err = parse("")
	assert.True(t, fault.Is(err, "invalid_request"))
}

// The signatures come from Python's hmac module.
func TestVerifySlack(t *testing.T) {
	const (
		body, secret = "payload=%7B%7D", "signing secret"
		signed       = "v0=e41f97956983f7244362c6ac19bb3b6f3941a0bec560b2a867653162c0346827"
		withNoSecret = "v0=21bc52ae3ce68a0ce652af970ca6f76957213086512e5ede1583d9772089d033"
	)
	verify := func(signature, body, secret string, age time.Duration) error {
		header := http.Header{"X-Slack-Signature": {signature}, "X-Slack-Request-Timestamp": {"1700000000"}}
		return VerifySlack(header, []byte(body), secret, time.Unix(1700000000, 0).Add(age))
	}
	require.NoError(t, verify(signed, body, secret, 5*time.Minute))
	for name, err := range map[string]error{
		"altered":      verify(signed, body+"x", secret, 0),
		"other secret": verify(signed, body, "other", 0),
		"no secret":    verify(withNoSecret, body, "", 0),
		"unsigned":     verify("", body, secret, 0),
		"old":          verify(signed, body, secret, 6*time.Minute),
		"early":        verify(signed, body, secret, -6*time.Minute),
	} {
		assert.True(t, fault.Is(err, "invalid_signature"), name)
	}
}

func TestReplyToSlack(t *testing.T) {
	for replace, want := range map[bool]string{true: `"replace_original":true}`, false: `"replace_original":false,"response_type":"ephemeral"}`} {
		_, body := posted(t, func(url string) error { return ReplyToSlack(t.Context(), url, "<!here>", replace) })
		assert.Contains(t, string(body), want)
		var reply slackMessage
		require.NoError(t, json.Unmarshal(body, &reply))
		assert.Equal(t, slackMessage{Text: "&lt;!here&gt;", Blocks: []block{section("<!here>")}}, reply)
	}
}
