// Package agent runs agent nodes: a model, the tools that it may call, and a checked answer.
package agent

import (
	"cmp"
	"context"
	"fmt"

	"agentforge/shared/conversation"
	"agentforge/shared/model"
	"agentforge/shared/nodes"
	"agentforge/shared/schema"
	"agentforge/shared/step"
	"agentforge/shared/tools"
	"agentforge/shared/tools/connect"
)

// New returns the function.
func New(env *step.Env, servers *connect.Connector) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, spec *nodes.Agent) (step.Result, error) {
		task := conversation.Task{Setting: "prompt", Template: spec.Prompt}
		c, err := conversation.OpenActing(ctx, tools.Box{Step: s, Servers: servers}, &spec.Acting, task)
		if err != nil {
			return step.Result{}, err
		}
		c.ToolTurns = spec.ToolTurns()
		if spec.Outputs.Fields != nil {
			return declared(ctx, c, spec.Outputs)
		}
		if c.Wanted, err = wanted(spec); err != nil {
			return step.Result{}, err
		}
		err = c.Finish(ctx)
		switch {
		case c.Value == nil:
			return step.Result{Output: map[string]any{"text": c.Text}}, err
		case spec.Decompose() != nil:
			return step.Result{Output: map[string]any{"text": c.Text, "tasks": c.Value["tasks"]}}, err
		}
		return step.Result{Output: c.Value}, err
	})
}

func declared(ctx context.Context, c *conversation.Conversation, outputs nodes.Outputs) (step.Result, error) {
	c.Want(ctx, outputs)
	if err := c.Finish(ctx); err != nil {
		return step.Result{}, err
	}
	output, err := c.Outputs(ctx, outputs)
	return step.Result{Output: output}, err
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
