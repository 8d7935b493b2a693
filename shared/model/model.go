// Package model is what an agent needs of a language model, whoever provides it.
package model

import (
	"context"
	"encoding/json"

	"agentforge/shared/money"
	"agentforge/shared/workspace"
)

// Model answers one turn. It does not retry: that is the step's job, and two layers would multiply.
type Model interface {
	Generate(ctx context.Context, request Request) (*Reply, error)
}

// Request is a conversation so far.
type Request struct {
	Model       string
	System      string
	Messages    []Message
	Tools       []Tool
	Temperature *float64
	MaxTokens   int64
	// Schema is what the answer must fit, or nil. A provider applies it if it can; the caller still validates.
	Schema json.RawMessage
}

// Message is a reply of the model, or else a text: a tool's result if ToolCallID is set, the user's if not.
type Message struct {
	Reply      *Reply
	Text       string
	ToolCallID string
}

// Tool is a tool as the model sees it.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

// Stop is why a reply ended.
type Stop string

// The reasons.
const (
	Finished Stop = "finished"
	CutOff   Stop = "cut_off"
	Refused  Stop = "refused"
)

// Reply is one turn of a model. It is journalled as it is.
type Reply struct {
	Text      string     `json:"text,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Stop is one of the reasons above, or a provider's word that we do not know.
	Stop Stop `json:"stop"`
	// Tokens is nil if the provider did not say.
	Tokens *Tokens `json:"tokens,omitempty"`
	// Native is the turn in the provider's own form, to be sent back unchanged.
	Native json.RawMessage `json:"native,omitempty"`
}

// ToolCall is a model's wish to call a tool. Arguments is its text, which may not be JSON.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Tokens counts a turn. Input includes CachedInput, and Output includes reasoning.
type Tokens struct {
	Input       int64 `json:"input"`
	CachedInput int64 `json:"cached_input,omitempty"`
	Output      int64 `json:"output"`
}

// Cost prices each token once.
func (t Tokens) Cost(rates workspace.Rates) money.USD {
	cached := min(t.CachedInput, t.Input)
	return rates.Input.ForTokens(t.Input-cached) + rates.CachedInput.ForTokens(cached) + rates.Output.ForTokens(t.Output)
}

// MostInputTokens bounds the request's input: what the provider has already counted, and one token per new byte.
func (r Request) MostInputTokens() int64 {
	const framing = 32 // what a provider may add around a message or a tool
	count := int64(len(r.System) + len(r.Schema) + 2*framing)
	for _, tool := range r.Tools {
		count += int64(len(tool.Name) + len(tool.Description) + len(tool.Parameters) + framing)
	}
	for _, message := range r.Messages {
		switch reply := message.Reply; {
		case reply == nil:
			count += int64(len(message.Text) + len(message.ToolCallID))
		case reply.Tokens != nil:
			count = reply.Tokens.Input + reply.Tokens.Output
		default:
			count += int64(len(reply.Native))
		}
		count += framing
	}
	return count
}
