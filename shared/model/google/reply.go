package google

import (
	"cmp"
	"encoding/json"
	"strings"

	"google.golang.org/genai"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
)

var stops = map[genai.FinishReason]model.Stop{
	genai.FinishReasonStop:                   model.Finished,
	genai.FinishReasonMaxTokens:              model.CutOff,
	genai.FinishReasonMalformedFunctionCall:  model.Malformed,
	genai.FinishReasonSafety:                 model.Refused,
	genai.FinishReasonRecitation:             model.Refused,
	genai.FinishReasonLanguage:               model.Refused,
	genai.FinishReasonBlocklist:              model.Refused,
	genai.FinishReasonProhibitedContent:      model.Refused,
	genai.FinishReasonSPII:                   model.Refused,
	genai.FinishReasonImageSafety:            model.Refused,
	genai.FinishReasonImageProhibitedContent: model.Refused,
	genai.FinishReasonModelArmor:             model.Refused,
}

// functionCall is genai.FunctionCall with the arguments as they were written.
type functionCall struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

func callIn(part json.RawMessage) *functionCall {
	var read struct{ FunctionCall *functionCall }
	if json.Unmarshal(part, &read) != nil {
		return nil
	}
	return read.FunctionCall
}

func toReply(response *genai.GenerateContentResponse, body []byte, request model.Request) (_ *model.Reply, err error) {
	reply := &model.Reply{Tokens: tokens(response.UsageMetadata), By: request.Name(), API: api}
	if feedback := response.PromptFeedback; len(response.Candidates) == 0 && feedback != nil && feedback.BlockReason != "" {
		reply.Text, reply.Stop = "the prompt was blocked: "+string(feedback.BlockReason), model.Refused
		return reply, nil
	}
	var exact struct {
		Candidates []struct {
			FinishReason genai.FinishReason
			Content      struct{ Parts []json.RawMessage }
		}
	}
	if json.Unmarshal(body, &exact) != nil || len(exact.Candidates) == 0 || (exact.Candidates[0].FinishReason == "" && len(exact.Candidates[0].Content.Parts) == 0) {
		return nil, model.Unusable("has no finished candidate", string(body))
	}
	reason, parts := cmp.Or(exact.Candidates[0].FinishReason, genai.FinishReasonStop), exact.Candidates[0].Content.Parts
	if reply.Stop = cmp.Or(stops[reason], model.Stop(reason)); reply.Stop == model.Malformed || len(parts) == 0 {
		return reply, nil
	}
	var thoughts []string
	for _, raw := range parts {
		var part genai.Part
		if err := json.Unmarshal(raw, &part); err != nil {
			return nil, model.Unusable("has a part that cannot be read", string(raw))
		}
		switch call := callIn(raw); {
		case call != nil:
			id := cmp.Or(call.ID, model.CallID(len(request.Messages), len(reply.ToolCalls)))
			reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: id, Name: call.Name, Arguments: cmp.Or(string(call.Args), "{}")})
		case part.Thought:
			thoughts = append(thoughts, part.Text)
		default:
			reply.Text += part.Text
		}
	}
	reply.Reasoning = strings.Join(thoughts, "\n\n")
	reply.Native, err = jsonvalue.Encode(parts)
	return reply, err
}

// tokens adds up what Gemini counts apart: thoughts are not among the candidates' tokens.
func tokens(usage *genai.GenerateContentResponseUsageMetadata) *model.Tokens {
	if usage == nil {
		return nil
	}
	return model.Tokens{
		Input: int64(usage.PromptTokenCount) + int64(usage.ToolUsePromptTokenCount), CachedInput: int64(usage.CachedContentTokenCount),
		Output: int64(usage.CandidatesTokenCount) + int64(usage.ThoughtsTokenCount), Reasoning: int64(usage.ThoughtsTokenCount),
	}.OrNil()
}
