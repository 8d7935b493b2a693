package notify

import (
	"cmp"
	"context"
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"agentforge/shared/fault"
)

// maxSlackDelay bounds for how long a recorded request can be replayed.
const maxSlackDelay = 5 * time.Minute

// maxReplyText fits in a message even if JSON escapes every character.
const maxReplyText = 1500

// SlackPress is the press of a button. Token and Action are empty if it only opened a link.
type SlackPress struct{ Token, Action, UserID, UserName, ResponseURL string }

// ParseSlackPress reads the body of Slack's request. Nothing in it is to be
// believed before VerifySlack, for which the token says whose secret applies.
func ParseSlackPress(body []byte) (*SlackPress, error) {
	var payload struct {
		Type        string
		User        struct{ ID, Username, Name string }
		ResponseURL string `json:"response_url"`
		Actions     []struct {
			ID    string `json:"action_id"`
			Value string
		}
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || json.Unmarshal([]byte(form.Get("payload")), &payload) != nil ||
		payload.Type != "block_actions" || len(payload.Actions) != 1 || payload.User.ID == "" {
		return nil, fault.New(fault.Validation, "invalid_request", "the body is not the press of a Slack button")
	}
	user := payload.User
	press := &SlackPress{UserID: user.ID, UserName: name(cmp.Or(user.Username, user.Name, user.ID)), ResponseURL: payload.ResponseURL}
	if action, decides := strings.CutPrefix(payload.Actions[0].ID, answerPrefix); decides {
		press.Token, press.Action = payload.Actions[0].Value, action
	}
	return press, nil
}

// VerifySlack checks that Slack sent this very body, and lately.
func VerifySlack(header http.Header, body []byte, signingSecret string, now time.Time) error {
	timestamp := header.Get("X-Slack-Request-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	want := "v0=" + hex.EncodeToString(signature([]byte(signingSecret), "v0:"+timestamp+":", body))
	if signingSecret == "" || err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > maxSlackDelay ||
		!hmac.Equal([]byte(want), []byte(header.Get("X-Slack-Signature"))) {
		return fault.New(fault.Permission, "invalid_signature", "the request has no valid and recent signature from Slack")
	}
	return nil
}

// ReplyToSlack answers a press. With replace, the text takes the place of the
// whole message, buttons and all; without, only the presser sees it.
func ReplyToSlack(ctx context.Context, responseURL, text string, replace bool) error {
	text = cut(visible(text), maxReplyText)
	reply := struct {
		slackMessage
		Replace  bool   `json:"replace_original"`
		Audience string `json:"response_type,omitempty"`
	}{slackMessage: newSlackMessage(text, []block{section(text)}), Replace: replace}
	if !replace {
		reply.Audience = "ephemeral"
	}
	return post(ctx, "Slack", responseURL, nil, encode(reply))
}
