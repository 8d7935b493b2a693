// Package agent runs agent nodes: a model, the tools that it may call, and a checked answer.
package agent

import (
	"cmp"
	"context"
	"fmt"

	"agentforge/shared/around"
	"agentforge/shared/conversation"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/schema"
	"agentforge/shared/step"
	"agentforge/shared/tools"
	"agentforge/shared/tools/connect"
	"agentforge/shared/userfunction"
)

// New returns the function.
func New(env *step.Env, servers *connect.Connector, code userfunction.Caller) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, spec *nodes.Agent) (result step.Result, _ error) {
		agent, err := around.Open(ctx, tools.Box{Step: s, Servers: servers}, code, &spec.Acting, conversation.Task{Setting: "prompt", Template: spec.Prompt})
		if err == nil {
			result.Output, err = answer(ctx, agent.Conversation, spec)
		}
		if err == nil {
			result.Output, err = agent.Close(ctx, result.Output)
		}
		return result, err
	})
}

func answer(ctx context.Context, c *conversation.Conversation, spec *nodes.Agent) (output map[string]any, err error) {
	if c.ToolTurns = spec.ToolTurns(); spec.Outputs.Fields != nil {
		c.Want(ctx, spec.Outputs)
	} else if c.Wanted, err = wanted(spec); err != nil {
		return nil, err
	}
	switch err := c.Finish(ctx); {
	case err != nil:
		return nil, err
	case spec.Outputs.Fields != nil:
		return c.Outputs(ctx, spec.Outputs)
	case c.Value == nil:
		return map[string]any{"text": c.Text}, nil
	case spec.Decompose() != nil:
		return map[string]any{"text": c.Text, "tasks": c.Value["tasks"]}, nil
	}
	return c.Value, nil
}

const tasksSchema = `{"type":"object","required":["tasks"],"properties":{"tasks":{"type":"array","minItems":1,"maxItems":%d,"items":{
"type":"object","required":["title","instructions"],"properties":{"title":{"type":"string"},
"instructions":{"type":"string","description":"All that the worker needs to know. It sees nothing else."}}}}}}`

func wanted(spec *nodes.Agent) (*conversation.Wanted, error) {
	if spec.OutputSchema.Schema != nil {
		return &conversation.Wanted{What: "output_schema", Schema: spec.OutputSchema.Schema}, nil
	}
	planner := spec.Decompose()
	if planner == nil {
		return nil, nil
	}
	const tasksByDefault = 20
	tasks, err := schema.Compile(fmt.Appendf(nil, tasksSchema, cmp.Or(planner.MaxTasks, tasksByDefault)))
	if err != nil {
		return nil, err
	}
	return &conversation.Wanted{What: "the schema of decompose", Schema: tasks, Tool: &model.Tool{
		Name: nodes.DecomposeTool, Parameters: tasks.JSON,
		Description: "Split the work into independent tasks. A worker is started for each, and they run side by side.",
	}}, nil
}
