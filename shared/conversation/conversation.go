// Package conversation is the one loop in which a node talks to a model: ask,
// call the tools that it wants, check its answer, and ask again. A conversation
// is rebuilt from the step's journal whenever the step is resumed, and only ever grows.
package conversation

import (
	"context"
	"fmt"

	"agentforge/shared/fault"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/schema"
	"agentforge/shared/step"
	"agentforge/shared/tools"
)

// Conversation is one exchange of a step with a model.
type Conversation struct {
	Step   *step.Step
	Asking nodes.Asking
	// Name tells apart the conversations of a step that has several.
	Name string
	// Kind is what its calls count as, if they are not the turns of the node's own model.
	Kind string
	// Temperature applies if the node sets none, and the model is fine with it.
	Temperature *float64

	System   string
	Messages []model.Message
	Kit      *tools.Kit
	// MayAsk offers the tool that asks the node's contacts.
	MayAsk bool
	// ToolTurns bounds the turns that call tools; 0 leaves that to the caller.
	ToolTurns int
	// Wanted is nil if any text will do.
	Wanted *Wanted
	// Restart, if set, is called before each retry of the first reply, and may Reword the conversation.
	Restart func(context.Context) error
	// Sift, if set, takes out of each reply what must not be kept, before the journal has it.
	Sift func(*model.Reply)

	// Turns counts the model's replies, and Legs lists all that were paid for.
	Turns int
	Legs  []Leg
	// Text is the last that the model said, and Value its answer once that is as wanted.
	Text  string
	Value map[string]any

	// earlier is the turns of the session, which go before Messages. Task is the message without a loop's feedback.
	earlier []model.Message
	task    string
	// bound is set if the node binds an agent.
	bound              bool
	fellBack           *fault.Error
	toolTurns, repairs int
}

// Wanted is an answer that must be an object.
type Wanted struct {
	// What names its schema to the workflow's author.
	What   string
	Schema *schema.Schema
	// Tool, if set, is a tool whose arguments are the answer. Calling it ends the conversation.
	Tool *model.Tool
	// Check, if set, takes the place of Schema's own check.
	Check func(map[string]any) error
	// Bare, if set, may read an answer from a text that has no JSON.
	Bare func(text string) map[string]any
	// Salvage, if set, may make do with an answer that still does not fit when the model has had its last try.
	Salvage func(map[string]any) map[string]any
}

// Leg is one reply that was paid for.
type Leg struct {
	Iteration int    `json:"iteration"`
	Model     string `json:"model"`
	runs.Usage
}

// Finish takes turns until the model has answered.
func (c *Conversation) Finish(ctx context.Context) error {
	for {
		if done, err := c.Turn(ctx); done || err != nil {
			return err
		}
	}
}

// Turn asks the model once and acts on its reply. It reports whether that was the answer.
func (c *Conversation) Turn(ctx context.Context) (done bool, _ error) {
	reply, err := c.ask(ctx)
	if err != nil {
		return false, err
	}
	c.Turns++
	if reply.Stop == model.Malformed {
		// The reply is left out, since no provider takes it back.
		return false, c.repair("the model's call of a tool is malformed", "Your last tool call was malformed. Try it again.")
	}
	c.Messages = append(c.Messages, model.Message{Reply: reply})
	if len(reply.ToolCalls) > 0 {
		if c.toolTurns++; c.ToolTurns > 0 && c.toolTurns > c.ToolTurns && !c.submits(reply) {
			return false, fault.New(fault.Resource, "max_iterations", "the model still calls tools after %d turns; raise max_iterations", c.ToolTurns)
		}
		err := c.callTools(ctx, reply.ToolCalls)
		return c.Value != nil, c.recode(err, callCodes)
	}
	if c.Wanted == nil {
		return true, nil
	}
	value, problem := c.Wanted.read(reply.Text)
	if problem != nil && value != nil && c.Wanted.Salvage != nil && c.repairs >= c.Step.Settings.RetryPolicy.Retries() {
		value = c.Wanted.Salvage(value)
		problem = c.Wanted.check(value)
	}
	if problem == nil {
		c.Value = value
		return true, nil
	}
	again := "Answer again, with only the corrected JSON object."
	if c.Wanted.Tool != nil {
		again = fmt.Sprintf("Answer by calling the tool %s.", c.Wanted.Tool.Name)
	}
	return false, c.repair(c.Wanted.misfit(problem), fmt.Sprintf("That answer does not fit the schema: %v. %s", problem, again))
}

// repair counts a mistake of the model's, and tells it, unless it has made too many.
func (c *Conversation) repair(problem, told string) error {
	if c.repairs++; c.repairs > c.Step.Settings.RetryPolicy.Retries() {
		return fault.New(fault.Validation, "invalid_output", "%s (asked %d times)", problem, c.repairs)
	}
	if told != "" {
		c.Messages = append(c.Messages, model.Message{Text: told})
	}
	return nil
}

func (w *Wanted) misfit(problem error) string {
	return fmt.Sprintf("the model's answer does not fit %s: %v", w.What, problem)
}

func (w *Wanted) check(value map[string]any) error {
	if w.Check != nil {
		return w.Check(value)
	}
	return w.Schema.Validate(value)
}

func (w *Wanted) read(text string) (map[string]any, error) {
	value, err := findAnswer(text)
	if err != nil && w.Bare != nil && w.Bare(text) != nil {
		value, err = w.Bare(text), nil
	}
	if err != nil {
		return nil, err
	}
	return value, w.check(value)
}
