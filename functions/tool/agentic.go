package tool

import (
	"context"

	"agentforge/shared/conversation"
	"agentforge/shared/expr"
	"agentforge/shared/nodes"
	"agentforge/shared/tools"
)

// inferArguments has a model fill what input_mapping leaves open. The model sees no result, so the tool is called once.
func inferArguments(ctx context.Context, box tools.Box, spec *nodes.Tool, scope expr.Scope) (map[string]any, error) {
	definitions, err := box.Describe(ctx, []nodes.ToolRef{spec.Tool})
	if err != nil {
		return nil, err
	}
	mapped := nodes.Grant{ToolRef: spec.Tool, Terms: nodes.Terms{Fixed: spec.InputMapping}}
	granted, err := box.Grant(ctx, definitions[0], "input_mapping", []nodes.Grant{mapped}, scope)
	if err != nil {
		return nil, err
	}
	task := conversation.Task{Setting: "prompt", Template: spec.Agentic.Prompt}
	c, err := conversation.Open(ctx, box.Step, spec.Agentic.Asking, spec.Agentic.SystemPrompt, task)
	if err != nil {
		return nil, err
	}
	c.Wanted = &conversation.Wanted{What: "the schema of " + spec.Tool.String(), Tool: &granted.Tool, Check: func(chosen map[string]any) error {
		return definitions[0].Check(granted.Complete(chosen))
	}}
	err = c.Finish(ctx)
	return granted.Complete(c.Value), err
}
