package conversation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/tools/toolport"
)

func (c *Conversation) isAnswer(call model.ToolCall) bool {
	if c.Wanted == nil || c.Wanted.Tool == nil {
		return false
	}
	// A script names a tool as a workflow does.
	server, tool, _ := strings.Cut(call.Name, ".")
	return c.Wanted.Tool.Name == call.Name || c.Wanted.Tool.Name == model.ToolName(server, tool)
}

func (c *Conversation) submits(reply *model.Reply) bool {
	return slices.ContainsFunc(reply.ToolCalls, c.isAnswer)
}

func (c *Conversation) isQuestion(call model.ToolCall) bool {
	return c.MayAsk && call.Name == nodes.AskHumanTool
}

// wish is one call of a turn.
type wish struct {
	model.ToolCall
	// name is its name in the journal.
	name string
	// arguments is nil if they are no JSON object.
	arguments map[string]any
}

// callTools makes a turn's calls in order. If one is not allowed, none is made.
func (c *Conversation) callTools(ctx context.Context, calls []model.ToolCall) error {
	wishes := make([]wish, len(calls))
	for i, call := range calls {
		if !c.isAnswer(call) && !c.isQuestion(call) && !c.Kit.Has(call.Name) {
			return fault.New(fault.Permission, "tool_not_allowed", "the model called %q, which is not among the node's tools", call.Name)
		}
		wishes[i] = wish{ToolCall: call, name: fmt.Sprintf("%stool-%d-%d", c.Name, c.Turns, i+1)}
		if jsonvalue.DecodeInto([]byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}")), &wishes[i].arguments) != nil {
			wishes[i].arguments = nil
		}
	}
	if err := c.askAhead(ctx, wishes); err != nil {
		return err
	}
	for _, each := range wishes {
		result, err := c.callTool(ctx, each, len(wishes) == 1)
		if fault.Is(err, toolport.InvalidArguments) {
			// The model's own mistakes, like a tool's, are for it to mend.
			result, err = toolport.Result{Text: err.Error(), IsError: true}, nil
		}
		if err != nil {
			return err
		}
		c.Messages = append(c.Messages, model.Message{ToolCallID: each.ID, ToolName: each.Name, Text: textOf(result), IsError: result.IsError})
	}
	return nil
}

// askAhead opens a turn's questions together, so that people need not answer one to see the next.
func (c *Conversation) askAhead(ctx context.Context, wishes []wish) (err error) {
	const most = 20 // they all lie in the run's record
	for _, each := range wishes[:min(len(wishes), most)] {
		switch {
		case len(wishes) == 1 || err != nil || each.arguments == nil || c.isAnswer(each.ToolCall):
		case !c.isQuestion(each.ToolCall):
			err = c.Kit.AskAhead(ctx, each.name, each.Name, each.arguments)
		default:
			if question, mistake := c.humanQuestion(each.name, each.arguments); mistake == nil {
				err = c.Step.Ask(ctx, question)
			}
		}
	}
	return err
}

func (c *Conversation) callTool(ctx context.Context, call wish, alone bool) (toolport.Result, error) {
	var mistake error
	if call.arguments == nil {
		mistake = fault.New(fault.Validation, toolport.InvalidArguments, "the arguments are not a JSON object")
	}
	switch {
	case c.isAnswer(call.ToolCall):
		if !alone {
			mistake = errors.New("it must be the only call of its turn")
		}
		if mistake = cmp.Or(mistake, c.Wanted.check(call.arguments)); mistake == nil {
			c.Value = call.arguments
			return toolport.Result{}, nil
		}
		return toolport.Result{Text: mistake.Error(), IsError: true}, c.repair(c.Wanted.misfit(mistake), "")
	case mistake != nil:
		return toolport.Result{}, mistake
	case c.isQuestion(call.ToolCall):
		return c.askHuman(ctx, call.name, call.arguments)
	}
	return c.Kit.Call(ctx, call.name, call.Name, call.arguments)
}

func textOf(result toolport.Result) string {
	text := cmp.Or(result.Text, string(result.Structured), "(no content)")
	switch {
	case result.IsError:
		return "Error: " + text
	case result.Structured != nil && !json.Valid([]byte(result.Text)) && !strings.Contains(string(result.Structured), jsonvalue.Quote(result.Text)):
		// The text is only a remark on the content, not a copy of it.
		return Paragraphs(result.Text, string(result.Structured))
	}
	return text
}
