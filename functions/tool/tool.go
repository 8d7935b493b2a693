// Package tool runs tool nodes.
package tool

import (
	"cmp"
	"context"

	"github.com/aws/aws-lambda-go/lambda"

	"agentforge/shared/expr"
	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/tools"
	"agentforge/shared/tools/connect"
)

// New returns the function.
func New(env *step.Env, servers *connect.Connector) lambda.Handler {
	function := step.NewFunction(env, func(ctx context.Context, s *step.Step, spec *nodes.Tool) (step.Result, error) {
		output, err := call(ctx, tools.Box{Step: s, Servers: servers}, spec)
		if err != nil {
			return step.Result{}, err
		}
		return step.Result{Output: output}, spec.OutputSchema.Require(output, "invalid_output", "the output")
	})
	return prober{function, env, servers}
}

func call(ctx context.Context, box tools.Box, spec *nodes.Tool) (any, error) {
	scope, err := box.Step.Scope(ctx)
	if err != nil {
		return nil, err
	}
	arguments, err := argumentsOf(ctx, box, spec, scope)
	if err == nil {
		err = box.Step.Given(ctx, arguments)
	}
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
	return step.Fill(ctx, "output_mapping", spec.OutputMapping, scope)
}

func argumentsOf(ctx context.Context, box tools.Box, spec *nodes.Tool, scope expr.Scope) (map[string]any, error) {
	if spec.Agentic != nil {
		return inferArguments(ctx, box, spec, scope)
	}
	if spec.TakesPayload {
		return payloadArguments(ctx, box, spec.Tool)
	}
	return box.Arguments(ctx, "input_mapping", spec.Tool, spec.InputMapping, scope)
}
