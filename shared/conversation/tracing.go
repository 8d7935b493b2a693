package conversation

import (
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
)

// maxPrompted is more than a span shows of a text.
const maxPrompted = 32 << 10

// prompted is what the journal keeps of a request, or nil. It holds only what follows
// the last reply, since whole requests would grow with the square of the turns.
func (c *Conversation) prompted(request model.Request) any {
	if !c.Step.IsTracedInFull() {
		return nil
	}
	keep := func(text string) string { return jsonvalue.Shorten(c.Step.Secrets.Redact(text), maxPrompted) }
	var prompt model.Prompt
	if c.Turns == 0 {
		prompt.System = keep(request.System)
	}
	first := len(request.Messages)
	for first > 0 && request.Messages[first-1].Reply == nil {
		first--
	}
	for _, message := range request.Messages[first:] {
		prompt.Messages = append(prompt.Messages, model.Prompted{Text: keep(message.Text), ToolCallID: message.ToolCallID})
	}
	return prompt
}
