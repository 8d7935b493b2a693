package conversation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/tools/toolport"
)

var errNoObject = errors.New("the arguments are not a JSON object")

func (c *Conversation) isAnswer(call model.ToolCall) bool {
	if c.Wanted == nil || c.Wanted.Tool == nil {
		return false
	}
	// A script names a tool as a workflow does.
	server, tool, _ := strings.Cut(call.Name, ".")
	return c.Wanted.Tool.Name == call.Name || c.Wanted.Tool.Name == model.ToolName(server, tool)
}

func (c *Conversation) submits(reply *model.Reply) bool {
	return slices.ContainsFunc(reply.ToolCalls, c.isAnswer)
}

// callTools makes a turn's calls in order. If one is not allowed, none is made.
func (c *Conversation) callTools(ctx context.Context, calls []model.ToolCall) error {
	for _, call := range calls {
		if !c.isAnswer(call) && !c.Kit.Has(call.Name) {
			return fault.New(fault.Permission, "tool_not_allowed", "the model called %q, which is not among the node's tools", call.Name)
		}
	}
	for i, call := range calls {
		result, err := c.callTool(ctx, fmt.Sprintf("%stool-%d-%d", c.Name, c.Turns, i+1), call, calls)
		if err != nil {
			return err
		}
		told := model.Message{ToolCallID: call.ID, ToolName: call.Name, Text: textOf(result), IsError: result.IsError}
		c.Messages = append(c.Messages, told)
	}
	return nil
}

// callTool returns what the model is told. Its own mistakes, and a tool's, are for it to mend.
func (c *Conversation) callTool(ctx context.Context, name string, call model.ToolCall, all []model.ToolCall) (toolport.Result, error) {
	var arguments map[string]any
	var mistake error
	if jsonvalue.DecodeInto([]byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}")), &arguments) != nil || arguments == nil {
		mistake = errNoObject
	}
	switch {
	case c.isAnswer(call):
		if len(all) > 1 {
			mistake = errors.New("it must be the only call of its turn")
		}
		if mistake = cmp.Or(mistake, c.Wanted.check(arguments)); mistake == nil {
			c.Value = arguments
			return toolport.Result{}, nil
		}
		return toolport.Result{Text: mistake.Error(), IsError: true}, c.repair(c.Wanted.misfit(mistake), "")
	case mistake == nil:
		result, err := c.Kit.Call(ctx, name, call.Name, arguments)
		if !fault.Is(err, toolport.InvalidArguments) {
			return result, err
		}
		mistake = err
	}
	return toolport.Result{Text: mistake.Error(), IsError: true}, nil
}

func textOf(result toolport.Result) string {
	text := cmp.Or(result.Text, string(result.Structured), "(no content)")
	switch {
	case result.IsError:
		return "Error: " + text
	case result.Structured != nil && !json.Valid([]byte(result.Text)) && !strings.Contains(string(result.Structured), jsonvalue.Quote(result.Text)):
		// The text is only a remark on the content, not a copy of it.
		return Paragraphs(result.Text, string(result.Structured))
	}
	return text
}
