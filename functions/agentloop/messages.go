package agentloop

import (
	"context"
	"fmt"

	"agentforge/shared/around"
	"agentforge/shared/conversation"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

const (
	roleUser      = "user"
	roleAssistant = "assistant"
)

// message is a turn in the form that workflows pass around.
type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// readHistory reads the conversation that comes before the goal. Only the
// workflow's author writes the system prompt, so any role but the model's own is the user's.
func readHistory(ctx context.Context, s *step.Step, wrapper *around.Wrapper, setting *nodes.Mapping) (history []model.Message, _ error) {
	if setting == nil {
		return nil, nil
	}
	value, err := s.Map(ctx, "messages", setting)
	if err == nil && value != nil {
		value, err = wrapper.History(ctx, value)
	}
	items, isList := value.([]any)
	if err == nil && !isList && value != nil {
		err = fault.New(fault.Validation, "invalid_messages", "messages must give a list, each item with a role and a content")
	}
	for i, item := range items {
		fields, _ := item.(map[string]any)
		switch role, _ := fields["role"].(string); {
		case role == "" || fields["content"] == nil:
			return nil, fault.New(fault.Validation, "invalid_messages", "item %d of messages lacks a role or a content", i)
		case role == roleAssistant:
			history = append(history, model.Message{Reply: &model.Reply{Text: jsonvalue.Text(fields["content"]), Stop: model.Finished}})
		default:
			history = append(history, model.Message{Text: jsonvalue.Text(fields["content"])})
		}
	}
	return history, err
}

// transcript is the work so far, in a form that another loop takes as its messages.
func transcript(messages []model.Message) []message {
	written := make([]message, len(messages))
	for i, said := range messages {
		switch written[i] = (message{roleUser, said.Text}); {
		case said.Reply != nil:
			written[i] = message{roleAssistant, said.Reply.Text}
			for _, call := range said.Reply.ToolCalls {
				written[i].Content = conversation.Paragraphs(written[i].Content, fmt.Sprintf("I called %s with %s", call.Name, call.Arguments))
			}
		case said.ToolCallID != "":
			written[i] = message{"tool", fmt.Sprintf("Result of %s:\n%s", said.ToolName, said.Text)}
		}
	}
	return written
}
