// Package openai calls models through Chat Completions, at OpenAI or on a compatible server.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"agentforge/shared/fault"
	"agentforge/shared/model"
)

// Endpoint is where a model is served. An empty BaseURL means OpenAI itself.
type Endpoint struct {
	BaseURL, APIKey string
	Headers         map[string]string
}

// reasoningModel matches the models that refuse max_tokens, wherever they are served.
var reasoningModel = regexp.MustCompile(`(^|/)(o\d|gpt-[5-9])`)

// Generate implements model.Model.
func (e Endpoint) Generate(ctx context.Context, request model.Request) (*model.Reply, error) {
	// Not sdk.NewClient, which would send OPENAI_API_KEY from the environment to any endpoint.
	options := []option.RequestOption{option.WithEnvironmentProduction(), option.WithMaxRetries(0)}
	if e.BaseURL != "" {
		options = append(options, option.WithBaseURL(e.BaseURL))
	}
	if e.APIKey != "" {
		options = append(options, option.WithAPIKey(e.APIKey))
	}
	for name, value := range e.Headers {
		options = append(options, option.WithHeader(name, value))
	}
	service := sdk.NewChatCompletionService(options...)
	completion, err := service.New(ctx, e.parameters(request))
	if err != nil {
		return nil, classify(err)
	}
	if len(completion.Choices) == 0 {
		failure := fault.New(fault.Transient, fault.ServiceUnavailable, "the model's reply has no choices: %s", completion.RawJSON())
		failure.MayHaveActed = true
		return nil, failure
	}
	return toReply(completion, len(request.Messages))
}

func (e Endpoint) parameters(request model.Request) sdk.ChatCompletionNewParams {
	p := sdk.ChatCompletionNewParams{Model: request.Model}
	if e.BaseURL == "" || reasoningModel.MatchString(request.Model) {
		p.MaxCompletionTokens = sdk.Int(request.MaxTokens)
	} else {
		p.MaxTokens = sdk.Int(request.MaxTokens) // compatible servers may ignore the newer name
	}
	if request.Temperature != nil {
		p.Temperature = sdk.Float(*request.Temperature)
	}
	p.Messages = append(p.Messages, sdk.SystemMessage(request.System))
	for _, message := range request.Messages {
		switch {
		case message.Reply != nil:
			native := param.Override[sdk.ChatCompletionAssistantMessageParam](message.Reply.Native)
			p.Messages = append(p.Messages, sdk.ChatCompletionMessageParamUnion{OfAssistant: &native})
		case message.ToolCallID != "":
			p.Messages = append(p.Messages, sdk.ToolMessage(message.Text, message.ToolCallID))
		default:
			p.Messages = append(p.Messages, sdk.UserMessage(message.Text))
		}
	}
	for _, tool := range request.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description)}
		function.SetExtraFields(map[string]any{"parameters": tool.Parameters})
		p.Tools = append(p.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	if request.Schema != nil {
		p.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "output", Schema: request.Schema},
		}
	}
	return p
}

var stops = map[string]model.Stop{
	"": model.Finished, "stop": model.Finished, "tool_calls": model.Finished, "length": model.CutOff, "content_filter": model.Refused,
}

func toReply(completion *sdk.ChatCompletion, position int) (*model.Reply, error) {
	choice := completion.Choices[0]
	reply := &model.Reply{Text: choice.Message.Content, Stop: cmp.Or(stops[choice.FinishReason], model.Stop(choice.FinishReason))}
	if choice.Message.Refusal != "" {
		reply.Text, reply.Stop = choice.Message.Refusal, model.Refused
	}
	if usage := completion.Usage; usage.PromptTokens+usage.CompletionTokens > 0 {
		reply.Tokens = &model.Tokens{Input: usage.PromptTokens, CachedInput: usage.PromptTokensDetails.CachedTokens, Output: usage.CompletionTokens}
	}

	// A reply has fields that a request must not, so only those that carry the conversation go back.
	native := map[string]any{"role": "assistant", "content": choice.Message.Content}
	for _, name := range []string{"reasoning_content", "reasoning_details"} {
		if raw := choice.Message.JSON.ExtraFields[name].Raw(); raw != "" && raw != "null" {
			native[name] = json.RawMessage(raw)
		}
	}
	var calls []map[string]any
	for i, call := range choice.Message.ToolCalls {
		id := cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", position, i))
		reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: id, Name: call.Function.Name, Arguments: call.Function.Arguments})
		calls = append(calls, map[string]any{
			"id": id, "type": "function", "function": map[string]any{"name": call.Function.Name, "arguments": call.Function.Arguments},
		})
		var signed struct {
			Extra json.RawMessage `json:"extra_content"`
		}
		if json.Unmarshal([]byte(call.RawJSON()), &signed) == nil && signed.Extra != nil {
			calls[i]["extra_content"] = signed.Extra
		}
		native["tool_calls"] = calls
	}
	var err error
	reply.Native, err = json.Marshal(native)
	return reply, err
}
