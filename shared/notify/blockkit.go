package notify

import (
	"encoding/json"
	"strings"
)

// Slack refuses a whole message that passes one of these.
const (
	maxHeader      = 150
	maxSection     = 3000
	maxButtons     = 25
	maxButtonLabel = 75
	maxButtonValue = 2000
	maxButtonURL   = 3000
	maxActionID    = 255
	// maxBlockBytes is not documented: about 13,000 characters have been refused.
	maxBlockBytes = 12_000
)

// plainText is the one kind of text in which Slack finds no mention, link or formatting.
type plainText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

type block struct {
	Type     string    `json:"type"`
	Text     plainText `json:"text,omitzero"`
	Elements any       `json:"elements,omitempty"`
}

type button struct {
	Type     string    `json:"type"`
	Text     plainText `json:"text"`
	ActionID string    `json:"action_id"`
	URL      string    `json:"url,omitempty"`
	Value    string    `json:"value,omitempty"`
}

// slackMessage always has its three switches off; Slack would otherwise fetch the signed link for a preview.
type slackMessage struct {
	Text        string  `json:"text"`
	Blocks      []block `json:"blocks"`
	Markdown    bool    `json:"mrkdwn"`
	UnfurlLinks bool    `json:"unfurl_links"`
	UnfurlMedia bool    `json:"unfurl_media"`
}

// The summary, which a phone's notification shows, cannot be plainText. Slack
// would link a bare address in it, so a word joiner is put into each.
var summaryEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", ":\u2060//", "@", "@\u2060")

func newSlackMessage(summary string, blocks []block) slackMessage {
	return slackMessage{Text: summaryEscaper.Replace(cut(summary, maxHeader)), Blocks: blocks}
}

func plain(text string, limit int) plainText {
	return plainText{Type: "plain_text", Text: cut(text, limit)}
}

func section(text string) block { return block{Type: "section", Text: plain(text, maxSection)} }

func smallPrint(text string) block {
	return block{Type: "context", Elements: []plainText{plain(text, maxSection)}}
}

// encode is for Slack's types, which hold nothing that JSON cannot.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
