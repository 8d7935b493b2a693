package flowtest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/runs"
	"agentforge/shared/tools"
	"agentforge/shared/tools/toolport"
	"agentforge/shared/workspace"
)

// reply is a line of a script, as it is written. Package script has the form in which it is read.
type reply struct {
	Fail         string     `json:"fail,omitempty"`
	Text         string     `json:"text,omitempty"`
	ToolCalls    []toolCall `json:"tool_calls,omitempty"`
	InputTokens  int64      `json:"input_tokens,omitempty"`
	OutputTokens int64      `json:"output_tokens,omitempty"`
	Result       any        `json:"result,omitempty"`
	Error        string     `json:"error,omitempty"`
}

type toolCall struct {
	Tool      string `json:"tool"`
	Arguments any    `json:"arguments,omitempty"`
}

// failure is the call's error as a script's fail, or "" if a script has no such failure.
func (c call) failure() string {
	switch {
	case c.State == runs.CallUnknown || c.Error.Code == string(runs.ReasonOutcomeUnknown):
		return fault.Timeout
	case c.Error.Class == fault.Transient:
		return c.Error.Code
	}
	return ""
}

func (c call) toolReply() reply {
	switch {
	case c.State == runs.CallUnknown || (c.Error != nil && c.failure() != ""):
		return reply{Fail: c.failure()}
	case c.Error != nil:
		return reply{Error: strings.TrimPrefix(c.Error.Message, c.Target+" failed: ")}
	case c.Kind == runs.KindFunction || c.Kind == runs.KindGuardrail:
		value, _ := jsonvalue.Decode(c.Result) // it came from JSON
		return reply{Result: value}
	}
	var result toolport.Result
	_ = json.Unmarshal(c.Result, &result) // as above
	if result.IsError {
		return reply{Error: cmp.Or(result.Text, string(result.Structured), "failed")}
	}
	return reply{Result: objectOrText(cmp.Or(string(result.Structured), result.Text))}
}

// objectOrText returns what a script turns into this text again.
func objectOrText(text string) any {
	value, err := jsonvalue.Decode([]byte(text))
	if _, isText := value.(string); err != nil || value == nil || isText {
		return text
	}
	return value
}

func (o *outcome) modelReply(c call) reply {
	if c.Error != nil {
		return reply{Fail: cmp.Or(c.failure(), fault.ServiceUnavailable)}
	}
	var turn model.Reply
	_ = json.Unmarshal(c.Result, &turn) // it came from JSON
	line := reply{Text: turn.Text, InputTokens: c.Usage.InputTokens, OutputTokens: c.Usage.OutputTokens}
	if turn.Stop == model.CutOff {
		// A scripted reply is cut off if it is longer than allowed.
		line.OutputTokens++
	}
	for _, wish := range turn.ToolCalls {
		each := toolCall{Tool: o.toolBehind(c.step, wish.Name)}
		if wish.Arguments != "" {
			each.Arguments = objectOrText(wish.Arguments)
		}
		line.ToolCalls = append(line.ToolCalls, each)
	}
	return line
}

// toolBehind turns the name that a model used into server.tool.
func (o *outcome) toolBehind(step runs.StepID, name string) string {
	for _, c := range o.calls {
		if server, tool, _ := strings.Cut(c.Target, "."); c.Kind == runs.KindWorkflow && model.ToolName(server, tool) == name {
			return c.Target
		}
		var offered []tools.Definition
		if c.step != step || c.Kind != runs.KindDiscovery || json.Unmarshal(c.Result, &offered) != nil {
			continue
		}
		if i := slices.IndexFunc(offered, func(d tools.Definition) bool { return model.ToolName(d.Server, d.Name) == name }); i >= 0 {
			return offered[i].Ref().String()
		}
	}
	// A workflow that a person did not let it call has left no trace.
	if tool, isWorkflow := strings.CutPrefix(name, model.ToolName(workspace.WorkflowServer, "")); isWorkflow {
		return workspace.WorkflowServer + "." + tool
	}
	return name
}
