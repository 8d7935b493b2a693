// Package agentloop runs agent_loop nodes: an agent whose bound is its budget, and that keeps its work when it reaches it.
package agentloop

import (
	"context"
	"errors"
	"maps"

	"agentforge/shared/around"
	"agentforge/shared/budget"
	"agentforge/shared/conversation"
	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/tools"
	"agentforge/shared/tools/connect"
	"agentforge/shared/userfunction"
)

const defaultTemperature = 0.3

// Why a loop stopped.
const (
	stoppedDone   = "done"
	stoppedBudget = "budget"
	stoppedCap    = "cap"
)

// New returns the function.
func New(env *step.Env, servers *connect.Connector, code userfunction.Caller) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, spec *nodes.AgentLoop) (step.Result, error) {
		history, err := readHistory(ctx, s, around.Wrap(s, code), spec.Messages)
		if err != nil {
			return step.Result{}, err
		}
		agent, err := around.Open(ctx, tools.Box{Step: s, Servers: servers}, code, &spec.Acting, conversation.Task{Setting: "goal", Template: spec.Goal})
		c, stopped := agent.Conversation, stoppedBudget
		if err == nil {
			c.Messages, c.Temperature = append(history, c.Messages...), new(defaultTemperature)
			c.Want(ctx, spec.Outputs)
			stopped, err = work(ctx, c, spec.Turns())
		}
		if _, spent := errors.AsType[*budget.Reached](err); err != nil && !spent {
			return step.Result{}, err
		}
		output := outputOf(c, stopped)
		if spec.Outputs.Fields != nil {
			declared, err := c.Outputs(ctx, spec.Outputs)
			if err != nil {
				return step.Result{}, err
			}
			maps.Copy(output, declared)
		}
		closed, err := agent.Close(ctx, output)
		return step.Result{Output: closed}, err
	})
}

// work counts the turns that it replays too, so the cap holds across resumes.
func work(ctx context.Context, c *conversation.Conversation, maxIterations int) (stopped string, _ error) {
	for c.Turns < maxIterations {
		switch done, err := c.Turn(ctx); {
		case fault.Is(err, "max_tokens"):
			return stoppedCap, nil
		case err != nil:
			return stoppedBudget, err
		case done:
			return stoppedDone, nil
		}
	}
	return stoppedCap, nil
}

func outputOf(c *conversation.Conversation, stopped string) map[string]any {
	messages := []message{}
	if stopped != stoppedDone {
		messages = transcript(c.Messages)
	}
	var usage runs.Usage
	for _, leg := range c.Legs {
		usage.Add(leg.Usage)
	}
	return map[string]any{
		"text": c.Text, "message": message{roleAssistant, c.Text}, "messages": messages,
		"usage": usage, "leg_costs": append([]conversation.Leg{}, c.Legs...), "stopped": stopped, "iterations": c.Turns,
	}
}
