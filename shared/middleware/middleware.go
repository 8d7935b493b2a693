// Package middleware calls a user's before and after through a step's journal.
package middleware

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"agentforge/shared/code"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/userfunction"
)

// Hooks is a step's middleware.
type Hooks struct {
	Step *step.Step
	Code userfunction.Caller
	Spec nodes.Middleware
	// Round tells apart the calls in the journal of a step that runs before again.
	Round string
}

func (h Hooks) call(ctx context.Context, side nodes.Side, value any) (any, error) {
	made, err := h.Code.Hook(ctx, h.Step, side.Hook()+h.Round, h.Spec.Function, side.Hook(), value)
	// Taking that for "no change" would let through what the function was written to take out.
	if err == nil && made == nil && value != nil {
		err = h.failure(side, "returned None; return what it was given to leave that as it is")
	}
	return made, err
}

func (h Hooks) failure(side nodes.Side, problem string) error {
	return fault.New(fault.Fatal, code.Failed, "%s: %s %s", cmp.Or(h.Spec.Function.File, h.Spec.Function.Lambda, "the middleware"), side.Hook(), problem)
}

// Before returns what is made of a value on the way in, and sets the step's context.
func (h Hooks) Before(ctx context.Context, value any) (any, error) {
	if !h.Spec.Has(nodes.WayIn) {
		return value, nil
	}
	given := jsonvalue.Text(value)
	content, err := h.call(ctx, nodes.WayIn, map[string]any{"role": "user", "parts": []any{map[string]any{"text": given}}})
	if err != nil {
		return nil, err
	}
	switch text, readable := textOf(content); {
	case !readable:
		return nil, h.failure(nodes.WayIn, `returned no content; return {"role": "user", "parts": [{"text": ...}]}, with a text in each part`)
	case text == given:
		return value, nil
	case h.Step.Node.Type == nodes.InputType:
		return jsonvalue.Structured(text), nil
	default:
		return text, nil
	}
}

func textOf(content any) (string, bool) {
	if text, is := content.(string); is {
		return text, true
	}
	fields, _ := content.(map[string]any)
	parts, _ := fields["parts"].([]any)
	texts := make([]string, len(parts))
	for i, part := range parts {
		var isText bool
		if texts[i], isText = jsonvalue.SoleText(part); !isText {
			return "", false
		}
	}
	return strings.Join(texts, "\n\n"), len(texts) > 0
}

// After returns what is made of a value on the way out. That keeps to what the node has promised of its output.
func (h Hooks) After(ctx context.Context, value any) (any, error) {
	if !h.Spec.Has(nodes.WayOut) {
		return value, nil
	}
	answer, promised := answerIn(h.Step.Node.Spec, value)
	made, err := h.call(ctx, nodes.WayOut, answer)
	if err != nil {
		return nil, err
	}
	output, hasFields := value.(map[string]any)
	_, isLoop := h.Step.Node.Spec.(*nodes.AgentLoop)
	if _, wasText := answer.(string); wasText && hasFields {
		made = withFields(output, map[string]any{"text": jsonvalue.Text(made)}, isLoop)
	} else if wasText {
		made = jsonvalue.Text(made)
	} else if fields, isObject := made.(map[string]any); isObject && isLoop {
		made = withFields(output, fields, isLoop)
	}
	return made, promised.Require(made, "invalid_output", "what after returned")
}

// answerIn returns the part of an output that after is given, and the schema that the output must go on fitting.
func answerIn(spec nodes.Spec, output any) (any, nodes.Schema) {
	if exit, is := spec.(*nodes.Output); is {
		if text, isText := jsonvalue.SoleText(output); isText {
			return text, exit.OutputSchema
		}
		return output, exit.OutputSchema
	}
	fields, _ := output.(map[string]any)
	promised := nodes.Promised(spec)
	if promised.Schema == nil {
		return fields["text"], promised
	}
	if loop, is := spec.(*nodes.AgentLoop); is {
		answer := map[string]any{"text": fields["text"]}
		for _, declared := range loop.Outputs.Fields {
			answer[declared.Name] = fields[declared.Name]
		}
		return answer, promised
	}
	return output, promised
}

// withFields lays an answer over an output. A loop has its text a second time, in its message.
func withFields(output, answer map[string]any, isLoop bool) map[string]any {
	output = maps.Clone(output)
	if maps.Copy(output, answer); isLoop {
		output["message"] = map[string]any{"role": "assistant", "content": output["text"]}
	}
	return output
}
