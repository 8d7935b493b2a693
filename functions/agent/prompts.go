package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/expr"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/step"
)

const stayGrounded = "Rely only on the context that you are given and on the results of your tools. If that is not enough, say so plainly."

// writePrompts sets the system prompt and the one user message that open the conversation.
func (c *conversation) writePrompts(ctx context.Context) error {
	scope, err := c.step.Scope(ctx)
	if err != nil {
		return err
	}
	system, err := step.Text(ctx, "system_prompt", c.spec.SystemPrompt, scope)
	if err != nil {
		return err
	}
	var format string
	if schema := c.spec.OutputSchema.Schema; schema != nil {
		c.request.Schema = schema.JSON
		format = "Give your final answer as one JSON object that fits this JSON Schema:\n" + string(schema.JSON)
	}
	c.request.System = paragraphs(system, stayGrounded, format)

	task, given, err := c.task(ctx, scope)
	if err != nil {
		return err
	}
	shared, err := c.sharedContext(ctx)
	if err != nil {
		return err
	}
	review, err := c.review(ctx, given)
	c.request.Messages = []model.Message{{Text: paragraphs(task, shared, review)}}
	return err
}

// task is the prompt, or else what came in; it also returns the values that it shows.
func (c *conversation) task(ctx context.Context, scope expr.Scope) (string, step.Values, error) {
	if c.spec.Prompt.Template != nil {
		prompt, err := step.Text(ctx, "prompt", c.spec.Prompt, scope)
		return prompt, nil, err
	}
	incoming, err := c.step.Incoming(ctx)
	incoming = slices.DeleteFunc(incoming, func(value step.Value) bool { return value.Node == c.step.ID.Node })
	if len(incoming) == 1 {
		return readable(incoming[0].Output), incoming, err
	}
	return labelled("Output of", incoming), incoming, err
}

func (c *conversation) sharedContext(ctx context.Context) (string, error) {
	if len(c.spec.Context) == 0 {
		return "", nil
	}
	all, err := c.step.Context(ctx)
	visible := map[string]any{}
	for _, field := range c.spec.Context {
		if value, set := all[field]; set {
			visible[field] = value
		}
	}
	if len(visible) == 0 {
		return "", err
	}
	return "Context:\n" + jsonvalue.Text(visible), err
}

// review is, in a later round of a loop, the agent's last answer and the feedback on it.
func (c *conversation) review(ctx context.Context, given step.Values) (string, error) {
	feedback, err := c.step.Feedback(ctx)
	if err != nil {
		return "", err
	}
	feedback = slices.DeleteFunc(feedback, func(value step.Value) bool {
		return value.Node == c.step.ID.Node || slices.ContainsFunc(given, func(shown step.Value) bool { return shown.Node == value.Node })
	})
	last, err := c.step.LatestOutput(ctx, c.step.ID.Node)
	var answer string
	if c.step.FailedLastTime() {
		answer = "Your last attempt failed:\n" + readable(last)
	} else if last != nil {
		answer = "Your last answer:\n" + readable(last)
	}
	return paragraphs(answer, labelled("Feedback from", feedback)), err
}

// readable shows an output that is only a text as that text.
func readable(output any) string {
	if fields, ok := output.(map[string]any); ok && len(fields) == 1 {
		if text, ok := fields["text"].(string); ok && text != "" {
			return text
		}
	}
	return jsonvalue.Text(output)
}

func labelled(label string, values step.Values) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprintf("%s %s:\n%s", label, value.Node, readable(value.Output))
	}
	return paragraphs(texts...)
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
