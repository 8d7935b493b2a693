// Package tool runs tool nodes.
package tool

import (
	"cmp"
	"context"

	"agentforge/shared/expr"
	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/tools"
	"agentforge/shared/tools/mcpclient"
)

// New returns the function.
func New(env *step.Env, pool *mcpclient.Pool) *step.Function {
	return step.NewFunction(env, func(ctx context.Context, s *step.Step, spec *nodes.Tool) (step.Result, error) {
		output, err := call(ctx, tools.Box{Step: s, Pool: pool}, spec)
		if err != nil {
			return step.Result{}, err
		}
		return step.Result{Output: output}, spec.OutputSchema.Require(output, "invalid_output", "the output")
	})
}

func call(ctx context.Context, box tools.Box, spec *nodes.Tool) (any, error) {
	scope, err := box.Step.Scope(ctx)
	if err != nil {
		return nil, err
	}
	arguments, err := argumentsOf(ctx, box, spec, scope)
	if err != nil {
		return nil, err
	}
	result, err := box.Call(ctx, "tool", spec.Tool, arguments)
	if err != nil {
		return nil, err
	}
	if result.IsError {
		return nil, fault.New(fault.Fatal, "tool_failed", "%s failed: %s", spec.Tool, cmp.Or(result.Text, string(result.Structured)))
	}
	if spec.OutputMapping == nil {
		return result.Value(), nil
	}
	scope[nodes.ResultRoot] = result.Value()
	output, err := spec.OutputMapping.Value(ctx, scope, nil)
	return output, step.ExpressionFault("output_mapping", err)
}

func argumentsOf(ctx context.Context, box tools.Box, spec *nodes.Tool, scope expr.Scope) (map[string]any, error) {
	if spec.InputMapping == nil {
		return map[string]any{}, nil
	}
	value, err := spec.InputMapping.Value(ctx, scope, box.Registered(spec.Tool).Language)
	if err != nil {
		return nil, step.ExpressionFault("input_mapping", err)
	}
	arguments, isObject := value.(map[string]any)
	if !isObject {
		return nil, fault.New(fault.Validation, tools.InvalidArguments, "input_mapping must give an object of arguments")
	}
	return arguments, nil
}
