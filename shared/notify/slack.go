package notify

import (
	"context"
	"slices"
	"strconv"
)

const (
	// maxSlackFields take two blocks each, which leaves enough of a message's 50 for the rest.
	maxSlackFields = 20
	// minFieldLength is where cutting fields shorter gives way to showing fewer.
	minFieldLength = 200
	// maxButtonBytes leaves the other half of a message to what is being decided.
	maxButtonBytes = maxBlockBytes / 2
	// answerPrefix starts the action_id of a button that decides.
	answerPrefix = "answer:"
)

// Slack posts to an incoming webhook.
type Slack struct {
	WebhookURL string
	// Interactive is set if Slack's presses can be verified, so that a button may decide.
	Interactive bool
}

// Send posts a message. It fails with a *fault.Error: Transient if trying again may help, else Fatal.
func (s Slack) Send(ctx context.Context, m Message) error {
	return post(ctx, "Slack", s.WebhookURL, nil, encode(newSlackMessage(m.title(), s.blocks(m))))
}

// blocks shows as much of the message as Slack takes.
func (s Slack) blocks(m Message) []block {
	if len(m.URL) > maxButtonURL {
		m.URL = ""
	}
	whole := m.content()
	buttons, complete := s.buttons(m)
	for fields, length := maxSlackFields, maxSection; ; {
		shown := whole.within(fields, length)
		shown.Cut = shown.Cut || !complete
		blocks := layOut(m, shown, buttons)
		switch {
		case shown.Cut && s.Interactive && m.URL != "":
			// An approval covers only what it showed, so this one is given on the page.
			return Slack{}.blocks(m)
		case fields == 0 || len(encode(blocks)) <= maxBlockBytes:
			return blocks
		case length > minFieldLength:
			length = length * 4 / 5
		default:
			fields--
		}
	}
}

// layOut gives each label a block of its own, so that a line in a value cannot pass for one.
func layOut(m Message, shown content, buttons []button) []block {
	blocks := []block{{Type: "header", Text: plain(m.title(), maxHeader)}}
	if shown.Text != "" {
		blocks = append(blocks, section(shown.Text))
	}
	for _, f := range shown.Fields {
		blocks = append(blocks, smallPrint(f.Label), section(f.Value))
	}
	if shown.Cut {
		blocks = append(blocks, smallPrint(m.cutNotice()))
	}
	if len(buttons) > 0 {
		blocks = append(blocks, block{Type: "actions", Elements: buttons})
	}
	for _, text := range []string{m.advice(), joinFacts(m.facts(), " · ")} {
		if text != "" {
			blocks = append(blocks, smallPrint(text))
		}
	}
	return blocks
}

// buttons has one for each action that fits, since each repeats the token. The page is always within reach.
func (s Slack) buttons(m Message) (buttons []button, complete bool) {
	var page []button
	if m.URL != "" {
		page = []button{{Type: "button", Text: plain(openPage, maxButtonLabel), ActionID: "open", URL: m.URL}}
	}
	for i, action := range m.Actions {
		next := button{Type: "button", Text: plain(action.label(), maxButtonLabel)}
		switch {
		case s.decides(m, action):
			next.ActionID, next.Value = answerPrefix+action.Value, m.Token
		case m.URL != "":
			next.ActionID, next.URL = "open:"+strconv.Itoa(i), m.URL
		default:
			continue
		}
		if all := slices.Concat(buttons, []button{next}, page); len(all) > maxButtons || len(encode(all)) > maxButtonBytes {
			return append(buttons, page...), false
		}
		buttons = append(buttons, next)
	}
	if len(buttons) == 0 || s.Interactive {
		buttons = append(buttons, page...)
	}
	return buttons, true
}

// decides reports whether a press can be the whole answer. Slack's word on who pressed is no sign-in.
func (s Slack) decides(m Message, action Action) bool {
	return s.Interactive && !action.NeedsForm && len(m.Approvers) == 0 && m.Token != "" &&
		len(m.Token) <= maxButtonValue && len(answerPrefix+action.Value) <= maxActionID
}
