package model

import (
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model/schemas"
	"agentforge/shared/money"
	"agentforge/shared/workspace"
)

// Tokens counts a turn. Input includes CachedInput and CacheWrite, and Output includes Reasoning.
type Tokens struct {
	Input       int64 `json:"input"`
	CachedInput int64 `json:"cached_input,omitempty"`
	CacheWrite  int64 `json:"cache_write,omitempty"`
	Output      int64 `json:"output"`
	Reasoning   int64 `json:"reasoning,omitempty"`
}

// OrNil is nil if the provider counted nothing, which no real call gives.
func (t Tokens) OrNil() *Tokens {
	if t.Input+t.Output <= 0 {
		return nil
	}
	return &t
}

// Cost prices each token once.
func (t Tokens) Cost(rates workspace.Rates) money.USD {
	rates = rates.For(t.Input)
	cached := max(min(t.CachedInput, t.Input), 0)
	written := max(min(t.CacheWrite, t.Input-cached), 0)
	return rates.Input.ForTokens(t.Input-cached-written) + rates.CachedInput.ForTokens(cached) + rates.CacheWrite.ForTokens(written) +
		rates.Output.ForTokens(t.Output)
}

const (
	// framing is what a provider may add around a message, a tool, a call or an attachment.
	framing = 32
	// claudePreamble covers each of the system prompts that Anthropic adds, for tools, for a schema and for thinking.
	claudePreamble = 1000
)

// MostInputTokens bounds the request's input: what this model has already counted, one
// token per new byte, and an allowance per image and page.
func (r Request) MostInputTokens() int64 {
	traits := r.Traits()
	count := r.mostBeforeMessages(traits.Family)
	for _, message := range r.Messages {
		switch reply := message.Reply; {
		case reply == nil:
			count += message.mostTokens(traits)
		case reply.By != r.Name():
			count += reply.mostTokensRebuilt()
		case reply.Tokens == nil:
			count += max(int64(len(reply.Native)), reply.mostTokensRebuilt())
		case traits.Family == workspace.Gemini:
			count = reply.Tokens.Input + reply.Tokens.Output + int64(len(reply.Reasoning)) // the summary goes back, and was not counted
		default:
			count = reply.Tokens.Input + reply.Tokens.Output
		}
		count += framing
	}
	return count
}

func (r Request) mostBeforeMessages(family workspace.Family) int64 {
	api := workspace.ResponsesAPI
	switch family {
	case workspace.Claude:
		api = workspace.AnthropicAPI
	case workspace.Gemini:
		api = workspace.GoogleAPI
	}
	schema, _ := r.SchemaToSend(api)
	count := len(r.System) + max(len(r.Schema), len(schema)) + 2*framing
	for _, tool := range r.Tools {
		count += len(tool.Name) + len(tool.Description) + len(schemas.ForTool(api, tool.Parameters)) + framing
	}
	for _, added := range []bool{len(r.Tools) > 0, schema != nil, r.Reasoning != Reasoning{}} {
		if added && family == workspace.Claude {
			count += claudePreamble
		}
	}
	return int64(count)
}

func (m Message) mostTokens(traits workspace.Traits) int64 {
	count := int64(len(m.Text) + len(m.ToolCallID))
	if m.ToolCallID != "" && traits.Family == workspace.Gemini {
		quoted, _ := jsonvalue.Encode(m.Text) // a result goes to Gemini inside JSON, under the tool's name
		count = int64(len(quoted) + len(m.ToolCallID) + longestToolName)
	}
	for _, attachment := range m.Attachments {
		count += int64(len(attachment.Name)) + framing
		if attachment.MediaType == PDF {
			count += int64(max(attachment.Pages, 1)) * traits.PageTokens
		} else {
			count += traits.ImageTokens
		}
	}
	return count
}

func (r *Reply) mostTokensRebuilt() int64 {
	count := len(r.Text)
	for _, call := range r.ToolCalls {
		count += len(call.Name) + len(call.Arguments) + 2*framing
	}
	return int64(count)
}
