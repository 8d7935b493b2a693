package model

// Prompt is what a request adds to its conversation. It is journalled for the run's trace.
type Prompt struct {
	System   string     `json:"system,omitempty"`
	Messages []Prompted `json:"messages"`
}

// Prompted is a user's text, or with ToolCallID a tool's result.
type Prompted struct {
	Text       string `json:"text"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}
