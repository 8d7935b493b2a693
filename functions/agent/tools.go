package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/tools"
)

func (c *conversation) offerTools(ctx context.Context) error {
	definitions, err := c.box.Describe(ctx, c.spec.Tools)
	c.allowed = map[string]nodes.ToolRef{}
	for _, tool := range definitions {
		name := model.ToolName(tool.Server, tool.Name)
		c.allowed[name], c.allowed[tool.Ref().String()] = tool.Ref(), tool.Ref()
		c.request.Tools = append(c.request.Tools, model.Tool{Name: name, Description: tool.Description, Parameters: tool.Schema})
	}
	return err
}

// callTools makes a turn's calls in order. If one is not allowed, none is made.
func (c *conversation) callTools(ctx context.Context, turn int, calls []model.ToolCall) error {
	for _, call := range calls {
		if _, allowed := c.allowed[call.Name]; !allowed {
			return fault.New(fault.Permission, "tool_not_allowed", "the model called %q, which is not among the node's tools", call.Name)
		}
	}
	for i, call := range calls {
		result, err := c.callTool(ctx, fmt.Sprintf("tool-%d-%d", turn, i+1), call)
		if err != nil {
			return err
		}
		c.request.Messages = append(c.request.Messages, model.Message{ToolCallID: call.ID, Text: result})
	}
	return nil
}

// callTool returns what the model is told. Its own mistakes, and a tool's, are for it to mend.
func (c *conversation) callTool(ctx context.Context, name string, call model.ToolCall) (string, error) {
	var arguments map[string]any
	if jsonvalue.DecodeInto([]byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}")), &arguments) != nil || arguments == nil {
		return "Error: the arguments are not a JSON object.", nil //nolint:nilerr // the model is told
	}
	result, err := c.box.Call(ctx, name, c.allowed[call.Name], arguments)
	text := cmp.Or(result.Text, string(result.Structured), "(no content)")
	switch {
	case fault.Is(err, tools.InvalidArguments):
		return "Error: " + err.Error(), nil
	case result.IsError:
		return "Error: " + text, err
	case result.Structured != nil && !json.Valid([]byte(result.Text)) && !strings.Contains(string(result.Structured), quoted(result.Text)):
		// The text is only a remark on the content, not a copy of it.
		return paragraphs(result.Text, string(result.Structured)), err
	}
	return text, err
}

func quoted(text string) string {
	data, _ := jsonvalue.Encode(text) // a string always encodes
	return string(data)
}
