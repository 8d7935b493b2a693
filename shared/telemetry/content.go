package telemetry

import (
	"cmp"
	"context"
	"encoding/json"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/store"
)

const (
	// maxText bounds one value or message, maxParts those of one turn, and maxLabel an id.
	maxText  = 16_000
	maxParts = 16
	maxLabel = 200
)

// slot is where content goes: the conventions' attribute, and Langfuse's.
type slot struct{ key, inLangfuse string }

const langfuseInput, langfuseOutput = "langfuse.observation.input", "langfuse.observation.output"

var (
	input         = slot{"input.value", langfuseInput}
	output        = slot{"output.value", langfuseOutput}
	toolArguments = slot{"gen_ai.tool.call.arguments", langfuseInput}
	toolResult    = slot{"gen_ai.tool.call.result", langfuseOutput}
	chatInput     = slot{"gen_ai.input.messages", langfuseInput}
	chatOutput    = slot{"gen_ai.output.messages", langfuseOutput}
)

// text redacts anew, since a secret may have been set after the value was stored, and not every node loads them.
func (t *Trace) text(text string) string {
	return valid(jsonvalue.Shorten(t.secrets.Redact(text), maxText))
}

// decode notes a value that cannot be fetched, which fails the batch. One of another shape than expected is left out.
func (t *Trace) decode(ctx context.Context, value store.Value, target any) {
	data, err := value.JSON(ctx, t.blobs)
	t.unread = cmp.Or(t.unread, err)
	_ = jsonvalue.DecodeInto(data, target)
}

func (t *Trace) fill(d *draft, at slot, text string) {
	if t.to.isLangfuse {
		at.key = at.inLangfuse
	}
	d.set(at.key, text)
}

func (t *Trace) capture(ctx context.Context, d *draft, at slot, value store.Value) {
	var content any
	if t.captures {
		t.decode(ctx, value, &content)
	}
	t.captureValue(d, at, content)
}

func (t *Trace) captureValue(d *draft, at slot, content any) {
	if !t.captures || content == nil {
		return
	}
	if redacted, err := t.secrets.RedactData(content); err == nil {
		t.fill(d, at, jsonvalue.Shorten(jsonvalue.Text(redacted), maxText))
	}
}

// message and part are as the GenAI conventions have them.
type message struct {
	Role         string `json:"role"`
	Parts        []part `json:"parts"`
	FinishReason string `json:"finish_reason,omitempty"`
}

type part struct {
	Type      string `json:"type"`
	Content   string `json:"content,omitempty"`
	ID        string `json:"id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments any    `json:"arguments,omitempty"`
	Response  string `json:"response,omitempty"`
}

// captureChat shortens each text by itself, so that the messages stay JSON.
func (t *Trace) captureChat(ctx context.Context, d *draft, reply *model.Reply) {
	if !t.captures {
		return
	}
	var prompt model.Prompt
	var asked []message
	if t.decode(ctx, d.call.Arguments, &prompt); prompt.System != "" {
		asked = append(asked, message{Role: "system", Parts: []part{{Type: "text", Content: t.text(prompt.System)}}})
	}
	for _, said := range prompt.Messages[:min(len(prompt.Messages), maxParts)] {
		if said.ToolCallID == "" {
			asked = append(asked, message{Role: "user", Parts: []part{{Type: "text", Content: t.text(said.Text)}}})
		} else {
			asked = append(asked, message{Role: "tool", Parts: []part{{Type: "tool_call_response", ID: t.text(said.ToolCallID), Response: t.text(said.Text)}}})
		}
	}
	if asked != nil {
		t.fill(d, chatInput, jsonvalue.Text(asked))
	}
	if reply != nil {
		t.fill(d, chatOutput, jsonvalue.Text([]message{{"assistant", t.partsOf(reply), finishReason(reply)}}))
	}
}

func (t *Trace) partsOf(reply *model.Reply) []part {
	parts := []part{}
	if reply.Reasoning != "" {
		parts = append(parts, part{Type: "reasoning", Content: t.text(reply.Reasoning)})
	}
	if reply.Text != "" {
		parts = append(parts, part{Type: "text", Content: t.text(reply.Text)})
	}
	for _, call := range reply.ToolCalls[:min(len(reply.ToolCalls), maxParts)] {
		text := t.text(call.Arguments)
		called := part{Type: "tool_call", ID: t.text(call.ID), Name: t.text(call.Name), Arguments: text}
		if json.Valid([]byte(text)) {
			called.Arguments = json.RawMessage(text)
		}
		parts = append(parts, called)
	}
	return parts
}
