package google

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"google.golang.org/genai"

	"agentforge/shared/model"
	"agentforge/shared/model/schemas"
	"agentforge/shared/workspace"
)

const api = workspace.GoogleAPI

// foreignSignature is the thought signature that Google documents for a call that the model did not make.
const foreignSignature = "skip_thought_signature_validator"

type object = map[string]any

func configuration(request model.Request) *genai.GenerateContentConfig {
	config := &genai.GenerateContentConfig{
		MaxOutputTokens: int32(min(request.MaxTokens, math.MaxInt32)),
		ThinkingConfig:  thinking(request),
		// Left on, the SDK would make further paid requests that no budget has held.
		AutomaticContinuation: new(false),
	}
	if strings.TrimSpace(request.System) != "" {
		config.SystemInstruction = &genai.Content{Parts: []*genai.Part{{Text: request.System}}}
	}
	if temperature := request.TemperatureToSend(); temperature != nil {
		config.Temperature = new(float32(*temperature))
	}
	// The SDK passes its parameters through maps of floats, which would reorder schemas and round
	// arguments. What is added here is sent as it is.
	exact := object{"contents": contents(request.Dialogue(api))}
	var declarations []object
	for _, tool := range request.Tools {
		declarations = append(declarations, object{
			"name": tool.Name, "description": tool.Description, "parametersJsonSchema": schemas.ForTool(api, tool.Parameters),
		})
		exact["tools"] = []object{{"functionDeclarations": declarations}}
	}
	if schema, _ := request.SchemaToSend(api); schema != nil {
		config.ResponseMIMEType = "application/json"
		exact["generationConfig"] = object{"responseJsonSchema": schema}
	}
	config.HTTPOptions = &genai.HTTPOptions{ExtraBody: exact}
	return config
}

func thinking(request model.Request) *genai.ThinkingConfig {
	traits, level := request.Traits(), request.Reasoning.Level()
	if level == "" || traits.Thinking == workspace.NoThinking || traits.Family != workspace.Gemini {
		return nil
	}
	config := &genai.ThinkingConfig{IncludeThoughts: level != "none"}
	switch budget := request.Reasoning.BudgetWithin(request.MaxTokens); {
	case traits.Thinking == workspace.ByEffort:
		config.ThinkingLevel = genai.ThinkingLevel(strings.ToUpper(request.Reasoning.LevelFrom(traits.LeastEffort)))
	case traits.LeastEffort == "none" && (budget == 0 || request.MaxTokens <= traits.LeastBudget):
		config.IncludeThoughts, config.ThinkingBudget = false, new(int32(0))
	default:
		config.ThinkingBudget = new(int32(min(max(budget, traits.LeastBudget), traits.MostBudget)))
	}
	return config
}

type content struct {
	Role  string `json:"role"`
	Parts []any  `json:"parts"`
}

func contents(dialogue []model.Message) (all []*content) {
	var givenIDs []string
	for i, message := range dialogue {
		role, parts := "user", userParts(message, givenIDs)
		if message.Reply != nil {
			role = "model"
			parts, givenIDs = replyParts(message.Reply)
		}
		// The results of parallel calls must come in one turn, which holds nothing else.
		if last := len(all) - 1; i > 0 && all[last].Role == role && (dialogue[i-1].ToolCallID == "") == (message.ToolCallID == "") {
			all[last].Parts = append(all[last].Parts, parts...)
		} else {
			all = append(all, &content{role, parts})
		}
	}
	return all
}

func userParts(message model.Message, givenIDs []string) (parts []any) {
	if message.ToolCallID != "" {
		result := &genai.FunctionResponse{Name: message.ToolName, Response: object{"output": message.Text}}
		if message.IsError {
			result.Response = object{"error": message.Text}
		}
		if slices.Contains(givenIDs, message.ToolCallID) {
			result.ID = message.ToolCallID
		}
		return []any{&genai.Part{FunctionResponse: result}}
	}
	for _, file := range message.Attachments {
		parts = append(parts, genai.NewPartFromBytes(file.Data, file.MediaType))
	}
	if message.Text != "" {
		parts = append(parts, genai.NewPartFromText(message.Text))
	}
	return parts
}

// replyParts also returns the ids that Gemini gave its calls. Those that we made up mean nothing to it.
func replyParts(reply *model.Reply) (parts []any, givenIDs []string) {
	var native []json.RawMessage
	if json.Unmarshal(reply.Native, &native) == nil {
		for _, part := range native {
			parts = append(parts, part)
			if call := callIn(part); call != nil {
				givenIDs = append(givenIDs, call.ID)
			}
		}
		return parts, givenIDs
	}
	if reply.Text != "" {
		parts = append(parts, genai.NewPartFromText(reply.Text))
	}
	for i, call := range reply.ToolCalls {
		part := object{"functionCall": functionCall{Name: call.Name, Args: json.RawMessage(call.Arguments)}}
		if i == 0 {
			part["thoughtSignature"] = foreignSignature
		}
		parts = append(parts, part)
	}
	return parts, nil
}
