package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"agentforge/shared/model"
	"agentforge/shared/model/schemas"
	"agentforge/shared/workspace"
)

// Endpoint speaks Chat Completions.
type Endpoint model.Endpoint

// Generate implements model.Model.
func (e Endpoint) Generate(ctx context.Context, request model.Request) (*model.Reply, error) {
	if err := request.CheckAttachments(mediaTypes...); err != nil {
		return nil, err
	}
	service := sdk.NewChatCompletionService(options(model.Endpoint(e))...)
	var answer *http.Response
	completion, err := service.New(ctx, e.parameters(request), option.WithResponseInto(&answer))
	if err != nil {
		return nil, classify(err, answer)
	}
	if completion == nil {
		return nil, model.Unusable("is empty", "null")
	}
	if len(completion.Choices) == 0 || completion.Choices[0].Message.RawJSON() == "" {
		return nil, model.Unusable("has no choices", completion.RawJSON())
	}
	return chatReply(completion, request)
}

func (e Endpoint) parameters(request model.Request) sdk.ChatCompletionNewParams {
	p := sdk.ChatCompletionNewParams{Model: request.Model, ReasoningEffort: shared.ReasoningEffort(effort(request))}
	if e.BaseURL == "" || request.Traits().RefusesMaxTokens {
		p.MaxCompletionTokens = sdk.Int(request.MaxTokens)
	} else {
		p.MaxTokens = sdk.Int(request.MaxTokens) // compatible servers may ignore the newer name
	}
	if temperature := request.TemperatureToSend(); temperature != nil {
		p.Temperature = sdk.Float(*temperature)
	}
	p.Messages = append(p.Messages, sdk.SystemMessage(request.System))
	for _, message := range request.History(workspace.ChatCompletionsAPI) {
		p.Messages = append(p.Messages, chatMessage(message))
	}
	for _, tool := range request.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description)}
		function.SetExtraFields(map[string]any{"parameters": schemas.ForTool(workspace.ChatCompletionsAPI, tool.Parameters)})
		p.Tools = append(p.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	if schema, _ := request.SchemaToSend(workspace.ChatCompletionsAPI); schema != nil {
		p.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "output", Schema: schema},
		}
	}
	return p
}

func chatMessage(message model.Message) sdk.ChatCompletionMessageParamUnion {
	switch {
	case message.Reply != nil:
		var turn any = message.Reply.Native
		if message.Reply.Native == nil {
			turn, _ = assistantMessage(message.Reply)
		}
		return sdk.ChatCompletionMessageParamUnion{OfAssistant: new(param.Override[sdk.ChatCompletionAssistantMessageParam](turn))}
	case message.ToolCallID != "":
		return sdk.ToolMessage(message.Text, message.ToolCallID)
	case len(message.Attachments) == 0:
		return sdk.UserMessage(message.Text)
	}
	var parts []sdk.ChatCompletionContentPartUnionParam
	for _, file := range message.Attachments {
		if file.MediaType == model.PDF {
			parts = append(parts, sdk.FileContentPart(sdk.ChatCompletionContentPartFileFileParam{
				Filename: sdk.String(cmp.Or(file.Name, unnamedPDF)), FileData: sdk.String(file.DataURL()),
			}))
		} else {
			parts = append(parts, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: file.DataURL(), Detail: imageDetail}))
		}
	}
	return sdk.UserMessage(append(parts, sdk.TextContentPart(message.Text)))
}

// assistantMessage writes a reply's text and calls. It returns the calls too, for more to be added to them.
func assistantMessage(reply *model.Reply) (message map[string]any, calls []map[string]any) {
	message = map[string]any{"role": "assistant", "content": reply.Text}
	for _, call := range reply.ToolCalls {
		calls = append(calls, map[string]any{
			"id": call.ID, "type": "function", "function": map[string]any{"name": call.Name, "arguments": call.Arguments},
		})
		message["tool_calls"] = calls
	}
	return message, calls
}

var chatStops = map[string]model.Stop{
	"": model.Finished, "stop": model.Finished, "tool_calls": model.Finished, "length": model.CutOff, "content_filter": model.Refused,
	"eos": model.Finished, "end_turn": model.Finished, // as some compatible servers say
}

func chatReply(completion *sdk.ChatCompletion, request model.Request) (_ *model.Reply, err error) {
	choice := completion.Choices[0]
	reply := &model.Reply{
		Text: choice.Message.Content, Stop: cmp.Or(chatStops[choice.FinishReason], model.Stop(choice.FinishReason)),
		Tokens: chatTokens(completion.Usage), By: request.Name(), API: workspace.ChatCompletionsAPI,
	}
	var parts []struct{ Type, Text string }
	if json.Unmarshal([]byte(choice.Message.JSON.Content.Raw()), &parts) == nil && parts != nil {
		reply.Text = ""
		for _, part := range parts {
			if part.Type == "text" {
				reply.Text += part.Text
			}
		}
	}
	if choice.Message.Refusal != "" {
		reply.Text, reply.Stop = choice.Message.Refusal, model.Refused
	}
	for i, call := range choice.Message.ToolCalls {
		id := cmp.Or(call.ID, model.CallID(len(request.Messages), i))
		reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: id, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	extra := choice.Message.JSON.ExtraFields
	for _, name := range []string{"reasoning", "reasoning_content"} {
		_ = json.Unmarshal([]byte(extra[name].Raw()), &reply.Reasoning) // servers differ in the name, and most have neither
	}

	// A reply has fields that a request must not, so only those that carry the conversation go back.
	native, calls := assistantMessage(reply)
	for _, name := range []string{"reasoning_content", "reasoning_details"} {
		if raw := extra[name].Raw(); raw != "" && raw != "null" {
			native[name] = json.RawMessage(raw)
		}
	}
	for i, call := range choice.Message.ToolCalls {
		var signed struct {
			Extra json.RawMessage `json:"extra_content"`
		}
		if json.Unmarshal([]byte(call.RawJSON()), &signed) == nil && signed.Extra != nil {
			calls[i]["extra_content"] = signed.Extra
		}
	}
	reply.Native, err = json.Marshal(native)
	return reply, err
}

func chatTokens(usage sdk.CompletionUsage) *model.Tokens {
	// Some compatible servers leave reasoning out of the completion's count, but not out of the total.
	output := max(usage.CompletionTokens, usage.TotalTokens-usage.PromptTokens)
	return model.Tokens{
		Input: usage.PromptTokens, CachedInput: usage.PromptTokensDetails.CachedTokens, CacheWrite: usage.PromptTokensDetails.CacheWriteTokens,
		Output: output, Reasoning: max(usage.CompletionTokensDetails.ReasoningTokens, output-usage.CompletionTokens),
	}.OrNil()
}
