package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/model/schemas"
	"agentforge/shared/workspace"
)

// Responses speaks the Responses API. OpenAI is asked to store nothing, so each request carries the whole conversation.
type Responses model.Endpoint

// Generate implements model.Model.
func (e Responses) Generate(ctx context.Context, request model.Request) (*model.Reply, error) {
	if err := request.CheckAttachments(mediaTypes...); err != nil {
		return nil, err
	}
	p, err := responseParameters(request)
	if err != nil {
		return nil, err
	}
	service := responses.NewResponseService(options(model.Endpoint(e))...)
	var answer *http.Response
	response, err := service.New(ctx, p, option.WithResponseInto(&answer))
	switch {
	case err != nil:
		return nil, classify(err, answer)
	case response == nil:
		return nil, model.Unusable("is empty", "null")
	case response.Status == "" || response.Status == responses.ResponseStatusFailed:
		return nil, model.Unusable("tells of a failure", cmp.Or(response.Error.Message, response.RawJSON()))
	}
	return responseReply(response, request)
}

// object is a part of a request that is written by hand, where the SDK's types would reorder a schema or drop a field.
type object = map[string]any

func responseParameters(request model.Request) (responses.ResponseNewParams, error) {
	p := responses.ResponseNewParams{Model: request.Model, Store: sdk.Bool(false), MaxOutputTokens: sdk.Int(request.MaxTokens)}
	if request.System != "" {
		p.Instructions = sdk.String(request.System)
	}
	if temperature := request.TemperatureToSend(); temperature != nil {
		p.Temperature = sdk.Float(*temperature)
	}
	p.Reasoning.Effort = shared.ReasoningEffort(effort(request))
	asked := p.Reasoning.Effort != "" && request.Reasoning.Level() != "none"
	if asked {
		p.Reasoning.Summary = shared.ReasoningSummaryAuto
	}
	if asked || request.Traits().ThinksByDefault {
		p.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, message := range request.History(workspace.ResponsesAPI) {
		items, err := inputItems(message)
		if err != nil {
			return p, err
		}
		for _, item := range items {
			p.Input.OfInputItemList = append(p.Input.OfInputItemList, param.Override[responses.ResponseInputItemUnionParam](item))
		}
	}
	for _, tool := range request.Tools {
		p.Tools = append(p.Tools, param.Override[responses.ToolUnionParam](object{
			"type": "function", "name": tool.Name, "description": tool.Description,
			"parameters": schemas.ForTool(workspace.ResponsesAPI, tool.Parameters), "strict": false,
		}))
	}
	if schema, strict := request.SchemaToSend(workspace.ResponsesAPI); schema != nil {
		p.Text = param.Override[responses.ResponseTextConfigParam](object{
			"format": object{"type": "json_schema", "name": "output", "schema": schema, "strict": strict},
		})
	}
	return p, nil
}

func inputItems(message model.Message) (items []any, err error) {
	switch reply := message.Reply; {
	case reply != nil && reply.Native != nil:
		err = jsonvalue.DecodeInto(reply.Native, &items)
		return items, err
	case reply != nil:
		if reply.Text != "" {
			items = append(items, object{"role": "assistant", "content": reply.Text})
		}
		for _, call := range reply.ToolCalls {
			items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments})
		}
		return items, nil
	case message.ToolCallID != "":
		return []any{object{"type": "function_call_output", "call_id": message.ToolCallID, "output": message.Text}}, nil
	}
	var content []object
	for _, file := range message.Attachments {
		if file.MediaType == model.PDF {
			content = append(content, object{"type": "input_file", "filename": cmp.Or(file.Name, unnamedPDF), "file_data": file.DataURL()})
		} else {
			content = append(content, object{"type": "input_image", "image_url": file.DataURL(), "detail": imageDetail})
		}
	}
	return []any{object{"role": "user", "content": append(content, object{"type": "input_text", "text": message.Text})}}, nil
}

var responseStops = map[string]model.Stop{"completed": model.Finished, "max_output_tokens": model.CutOff, "content_filter": model.Refused}

func responseReply(response *responses.Response, request model.Request) (_ *model.Reply, err error) {
	usage, reason := response.Usage, cmp.Or(response.IncompleteDetails.Reason, string(response.Status))
	reply := &model.Reply{Stop: cmp.Or(responseStops[reason], model.Stop(reason)), By: request.Name(), API: workspace.ResponsesAPI}
	reply.Tokens = model.Tokens{
		Input: usage.InputTokens, CachedInput: usage.InputTokensDetails.CachedTokens, CacheWrite: usage.InputTokensDetails.CacheWriteTokens,
		Output: usage.OutputTokens, Reasoning: usage.OutputTokensDetails.ReasoningTokens,
	}.OrNil()
	var native []json.RawMessage
	var thoughts []string
	var commentary string
	for _, item := range response.Output {
		switch item.Type {
		case "reasoning":
			reasoning := item.AsReasoning()
			for _, part := range reasoning.Summary {
				thoughts = append(thoughts, part.Text)
			}
			for _, part := range reasoning.Content {
				thoughts = append(thoughts, part.Text)
			}
		case "function_call":
			call := item.AsFunctionCall()
			reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: call.CallID, Name: call.Name, Arguments: call.Arguments})
		case "message":
			for _, part := range item.Content {
				switch {
				case part.Type == "refusal":
					reply.Text, reply.Stop = part.Refusal, model.Refused
				case item.Phase == "commentary":
					commentary += part.Text
				default:
					reply.Text += part.Text
				}
			}
		}
		native = append(native, json.RawMessage(item.RawJSON()))
	}
	// Commentary is no part of an answer, but it is all that a turn of tool calls says.
	reply.Text, reply.Reasoning = cmp.Or(reply.Text, commentary), strings.Join(thoughts, "\n\n")
	if native != nil {
		reply.Native, err = jsonvalue.Encode(native)
	}
	return reply, err
}
