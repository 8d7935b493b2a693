package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/workspace"
)

// History is the messages as an API can be sent them. A reply keeps Native
// only if this model made it through this API. Any other has Text and
// ToolCalls that every provider accepts, and one that says nothing is left
// out. Each result names its tool. A message's form never depends on later
// ones, because a signed thought is bound to all before it.
func (r Request) History(api workspace.API) []Message {
	var history []Message
	sentAs := map[string]ToolCall{}
	for position, message := range r.Messages {
		if reply := message.Reply; reply != nil {
			if isBlank(reply.Text) && len(reply.ToolCalls) == 0 {
				continue
			}
			if reply.By != r.Name() || reply.API != api || len(reply.Native) == 0 {
				message.Reply = rebuilt(reply, position)
			}
			for i, call := range reply.ToolCalls {
				sentAs[call.ID] = message.Reply.ToolCalls[i]
			}
		} else if call, found := sentAs[message.ToolCallID]; found && message.ToolCallID != "" {
			message.ToolCallID, message.ToolName = call.ID, call.Name
		}
		history = append(history, message)
	}
	return history
}

// Dialogue is History for an API that refuses blank texts, and wants the user to speak first and last.
func (r Request) Dialogue(api workspace.API) []Message {
	history := r.History(api)
	for i, message := range history {
		if message.Reply != nil || !isBlank(message.Text) {
			continue
		}
		if history[i].Text = ""; message.ToolCallID == "" && len(message.Attachments) == 0 {
			history[i].Text = "(empty)"
		}
	}
	if len(history) == 0 || history[0].Reply != nil {
		history = slices.Insert(history, 0, Message{Text: "Begin."})
	}
	if history[len(history)-1].Reply != nil {
		history = append(history, Message{Text: "Continue."})
	}
	return history
}

func rebuilt(reply *Reply, position int) *Reply {
	portable := &Reply{}
	if !isBlank(reply.Text) {
		portable.Text = reply.Text
	}
	for i, call := range reply.ToolCalls {
		arguments := strings.TrimSpace(call.Arguments)
		if !strings.HasPrefix(arguments, "{") || !json.Valid([]byte(arguments)) {
			arguments = "{}" // its result has told the model what was wrong
		}
		portable.ToolCalls = append(portable.ToolCalls, ToolCall{ID: CallID(position, i), Name: portableName(call.Name), Arguments: arguments})
	}
	return portable
}

// CallID makes up an id for a call of the reply at a position. Nine letters and digits suit the strictest servers.
func CallID(position, call int) string { return fmt.Sprintf("c%05d%03d", position, call) }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
