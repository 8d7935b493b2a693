// Package model is what an agent needs of a language model, whoever provides it.
package model

import (
	"context"
	"encoding/json"

	"agentforge/shared/model/schemas"
	"agentforge/shared/workspace"
)

// Model answers one turn. It does not retry: that is the step's job, and two layers would multiply.
type Model interface {
	Generate(ctx context.Context, request Request) (*Reply, error)
}

// Endpoint is where models are served. An empty BaseURL means the provider itself.
type Endpoint struct {
	BaseURL, APIKey string
	Headers         map[string]string
}

// Request is a conversation so far.
type Request struct {
	Provider, Model string
	System          string
	Messages        []Message
	Tools           []Tool
	// Temperature is left out if the model would refuse it.
	Temperature *float64
	// MaxTokens includes reasoning.
	MaxTokens int64
	Reasoning Reasoning
	// Schema is what the answer must fit, or nil. A provider applies it if it can; the caller still validates.
	Schema json.RawMessage
}

// Name is provider/model.
func (r Request) Name() string { return r.Provider + "/" + r.Model }

// Traits describes the request's model.
func (r Request) Traits() workspace.Traits { return workspace.TraitsOf(r.Provider, r.Model) }

// TemperatureToSend is Temperature, or nil if the model would refuse it.
func (r Request) TemperatureToSend() *float64 {
	if !r.Traits().TakesTemperature(r.Reasoning.Level()) {
		return nil
	}
	return r.Temperature
}

// SchemaToSend is Schema as the API takes it, or nil if this model cannot be given it in this request.
func (r Request) SchemaToSend(api workspace.API) (schema json.RawMessage, strict bool) {
	if traits := r.Traits(); !traits.Schema || len(r.Tools) > 0 && !traits.SchemaWithTools {
		return nil, false
	}
	return schemas.ForAnswer(api, r.Schema)
}

// Message is a reply of the model, or else a text: a tool's result if ToolCallID is set, the user's if not.
type Message struct {
	Reply *Reply
	Text  string
	// Attachments belong to a user's text.
	Attachments []Attachment

	ToolCallID, ToolName string
	// IsError marks a result that tells of the tool's failure.
	IsError bool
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
	// Malformed means that the provider could not read the model's tool call. Asking again may help.
	Malformed Stop = "malformed"
)

// Reply is one turn of a model. It is journalled as it is.
type Reply struct {
	Text string `json:"text,omitempty"`
	// Reasoning is what the provider shows of it, for people to read.
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// Stop is one of the reasons above, or a provider's word that we do not know.
	Stop Stop `json:"stop"`
	// Tokens is nil if the provider did not say.
	Tokens *Tokens `json:"tokens,omitempty"`
	// By is the Name of the request that it answered.
	By string `json:"by,omitempty"`
	// Native is the turn in the form of API, to be sent back unchanged to the model that made it.
	Native json.RawMessage `json:"native,omitempty"`
	API    workspace.API   `json:"api,omitempty"`
}

// ToolCall is a model's wish to call a tool. Arguments is its text, which may not be JSON.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}
