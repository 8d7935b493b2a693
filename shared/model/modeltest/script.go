// Package modeltest is a local server that speaks OpenAI's Responses,
// Anthropic's Messages and Gemini's generateContent from one script, and
// refuses what those providers document that they refuse. It shares no code
// with the providers that it tests.
package modeltest

import (
	"encoding/json"
	"time"
)

// Script gives the turn for the nth request that the server accepted, from 1. It may be called concurrently.
type Script func(n int, seen Request) Turn

// Says is the script that plays turns in order, and then repeats the last.
func Says(turns ...Turn) Script {
	return func(n int, _ Request) Turn { return turns[min(n, len(turns))-1] }
}

// The APIs, named as in the workspace file.
const (
	Responses = "responses"
	Anthropic = "anthropic"
	Google    = "google"
)

// Turn is what the model does.
type Turn struct {
	Text  string
	Calls []Call
	// Thinking is sent with a signature, or as encrypted reasoning, which must come back.
	Thinking string
	// HiddenThinking adds thinking that shows nothing: at Anthropic, an empty block and a redacted one.
	HiddenThinking bool
	// Usage is 1,000 in and 100 out if left empty.
	Usage Usage
	// Stop is "" for a normal end, one of the constants, or a word to send as it is.
	Stop string
	// Flagged lists the categories with which the moderation endpoint answers.
	Flagged []string
	// Error, if set, is sent instead of a turn.
	Error *Error
}

// The stops that each API has its own word for.
const (
	CutOff  = "cut_off"
	Refused = "refused"
	// Blocked is a refused prompt, for which Gemini sends no candidate.
	Blocked = "blocked"
	// Malformed is Gemini's MALFORMED_FUNCTION_CALL.
	Malformed = "malformed"
)

// Call is a tool call. Arguments is JSON.
type Call struct{ Name, Arguments string }

// Usage counts a turn. Input includes Cached and CacheWrite, and Output includes Reasoning. Gemini reports no CacheWrite.
type Usage struct{ Input, Cached, CacheWrite, Output, Reasoning int64 }

// Error is an HTTP error, sent in the provider's form.
type Error struct {
	Status     int
	Message    string
	RetryAfter time.Duration
	QuotaSpent bool
}

// Request is what the server was sent.
type Request struct {
	API, Model, Key, System string
	Messages                []Message
	// Tools holds their names.
	Tools       []string
	MaxTokens   int64
	Temperature *float64
	// Schema is the one for the answer, or nil.
	Schema json.RawMessage
	// Body is the request as it came.
	Body string
}

// Message is a text of the "user", a turn of the "assistant" or the result of a "tool".
type Message struct {
	Role, Text string
	Calls      []Call
	// Attachments holds their media types.
	Attachments []string
	// IsError is never set through Responses, which has no such mark.
	IsError bool
}

// Last is the last message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }
