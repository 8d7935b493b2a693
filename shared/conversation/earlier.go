package conversation

import (
	"cmp"
	"fmt"
	"strings"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/sessions"
)

// Remember puts the turns of earlier runs before the conversation. They go as another model's would, with no signed reasoning.
func (c *Conversation) Remember(turns []sessions.SessionTurn) {
	said := func(text string, calls ...model.ToolCall) model.Message {
		return model.Message{Reply: &model.Reply{Text: text, ToolCalls: calls, Stop: model.Finished}}
	}
	for _, turn := range turns {
		c.earlier = append(c.earlier, model.Message{Text: turn.Message})
		for _, made := range turn.Calls {
			call := model.ToolCall{ID: model.CallID(len(c.earlier), 0), Name: made.Tool, Arguments: made.Arguments}
			if c.Kit.Has(call.Name) || c.isQuestion(call) {
				c.earlier = append(c.earlier, said("", call), model.Message{ToolCallID: call.ID, ToolName: call.Name, Text: made.Result, IsError: made.IsError})
				continue
			}
			// A provider may refuse a call of a tool that is not offered, and a model that copied one would fail its node.
			c.earlier = append(c.earlier, said(fmt.Sprintf("I used %s, a tool that I no longer have, with %s", made.Tool, made.Arguments)),
				model.Message{Text: fmt.Sprintf("Result of %s:\n%s", made.Tool, made.Result)})
		}
		c.earlier = append(c.earlier, said(cmp.Or(strings.TrimSpace(turn.Answer), "(no answer)")))
	}
}

// Room is the tokens that earlier turns may take of the models' context windows, at most so many.
// Half of what is free is left for the tools' results, and for the error of the estimate.
func (c *Conversation) Room(most int64) int64 {
	for _, chosen := range c.Asking.Models() {
		if window := c.Step.Config.ContextWindow(chosen.String()); window > 0 {
			request := c.request(chosen)
			bytes := len(request.System) + len(jsonvalue.Text(request.Tools))
			for _, message := range request.Messages {
				bytes += len(message.Text)
			}
			most = min(most, (window-request.MaxTokens-sessions.Tokens(bytes))/2)
		}
	}
	return max(most, 0)
}

// AsTurn returns what a later run is to know of the conversation. Of the model's own words that
// is only the answer which the caller gives, since no guardrail has seen the rest.
func (c *Conversation) AsTurn(answer string) sessions.SessionTurn {
	turn := sessions.SessionTurn{Message: c.task, Answer: answer}
	var open []model.ToolCall
	for _, message := range c.Messages {
		switch {
		case message.Reply != nil:
			open = message.Reply.ToolCalls
		case message.ToolName != "" && len(open) > 0:
			// Results come in the order of their calls. A call that has none was never made.
			if !c.isAnswer(open[0]) {
				turn.Calls = append(turn.Calls, sessions.SessionCall{Tool: open[0].Name, Arguments: open[0].Arguments, Result: message.Text, IsError: message.IsError})
			}
			open = open[1:]
		default:
			for _, attached := range message.Attachments {
				turn.Message = Paragraphs(turn.Message, fmt.Sprintf("(The file %q was attached.)", attached.Name))
			}
		}
	}
	return turn
}
