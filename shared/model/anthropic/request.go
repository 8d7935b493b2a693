package anthropic

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"agentforge/shared/model"
	"agentforge/shared/model/schemas"
	"agentforge/shared/workspace"
)

const api = workspace.AnthropicAPI

func parameters(request model.Request) (sdk.MessageNewParams, error) {
	p := sdk.MessageNewParams{Model: request.Model, MaxTokens: request.MaxTokens}
	if strings.TrimSpace(request.System) != "" {
		p.System = []sdk.TextBlockParam{{Text: request.System}}
	}
	dialogue := request.Dialogue(api)
	for _, message := range dialogue {
		turn, err := toTurn(message)
		if err != nil {
			return p, err
		}
		// The results of parallel calls must come in one message.
		if last := len(p.Messages) - 1; last >= 0 && p.Messages[last].OfUser != nil && turn.OfUser != nil {
			p.Messages[last].OfUser.Content = append(p.Messages[last].OfUser.Content, turn.OfUser.Content...)
		} else {
			p.Messages = append(p.Messages, turn)
		}
	}
	for _, tool := range request.Tools {
		p.Tools = append(p.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](schemas.ForTool(api, tool.Parameters)),
		}})
	}
	// Writing to the cache costs extra, which only a conversation that goes on earns back.
	if len(request.Tools) > 0 && request.Traits().Family == workspace.Claude {
		p.CacheControl = sdk.NewCacheControlEphemeralParam()
	}
	p.Thinking, p.OutputConfig.Effort = thinking(request, dialogue)
	if schema, _ := request.SchemaToSend(api); schema != nil && request.Traits().Family == workspace.Claude {
		p.OutputConfig.Format = param.Override[sdk.JSONOutputFormatParam](map[string]any{"type": "json_schema", "schema": schema})
	}
	return p, nil
}

func toTurn(message model.Message) (sdk.MessageParam, error) {
	if message.Reply != nil {
		blocks, err := replyBlocks(message.Reply)
		return sdk.NewAssistantMessage(blocks...), err
	}
	var blocks []sdk.ContentBlockParamUnion
	if message.ToolCallID != "" {
		result := sdk.ToolResultBlockParam{ToolUseID: message.ToolCallID, IsError: sdk.Bool(message.IsError)}
		if text := message.Text; text != "" || message.IsError {
			text = cmp.Or(text, "failed") // an error must have content
			result.Content = []sdk.ToolResultBlockParamContentUnion{{OfText: &sdk.TextBlockParam{Text: text}}}
		}
		return sdk.NewUserMessage(sdk.ContentBlockParamUnion{OfToolResult: &result}), nil
	}
	for _, file := range message.Attachments {
		if data := base64.StdEncoding.EncodeToString(file.Data); file.MediaType == model.PDF {
			blocks = append(blocks, sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: data}))
		} else {
			blocks = append(blocks, sdk.NewImageBlockBase64(file.MediaType, data))
		}
	}
	if message.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(message.Text))
	}
	return sdk.NewUserMessage(blocks...), nil
}

func replyBlocks(reply *model.Reply) (blocks []sdk.ContentBlockParamUnion, err error) {
	if reply.Native != nil {
		var native []json.RawMessage
		err = json.Unmarshal(reply.Native, &native)
		for _, block := range native {
			blocks = append(blocks, param.Override[sdk.ContentBlockParamUnion](block))
		}
		return blocks, err
	}
	if reply.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(reply.Text))
	}
	for _, call := range reply.ToolCalls {
		blocks = append(blocks, sdk.NewToolUseBlock(call.ID, json.RawMessage(call.Arguments), call.Name))
	}
	return blocks, nil
}
