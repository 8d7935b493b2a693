package embedded

import (
	"context"

	"github.com/aws/aws-lambda-go/lambda"

	"agentforge/functions/agent"
	"agentforge/functions/agentloop"
	"agentforge/functions/approval"
	"agentforge/functions/boundary"
	"agentforge/functions/builder"
	"agentforge/functions/evaluator"
	"agentforge/functions/input"
	"agentforge/functions/mapper"
	"agentforge/functions/output"
	"agentforge/functions/retry"
	"agentforge/functions/review"
	"agentforge/functions/router"
	"agentforge/functions/subflow"
	"agentforge/functions/tool"
	"agentforge/functions/transform"
	"agentforge/shared/invoke"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/templates"
	"agentforge/shared/tools/connect"
	"agentforge/shared/userfunction"
	"agentforge/shared/workflow"
)

// Invoke calls the function of a node type.
type Invoke func(ctx context.Context, function string, payload []byte) ([]byte, error)

// Invoke implements invoke.Invoker.
func (i Invoke) Invoke(ctx context.Context, target invoke.Target, payload []byte) ([]byte, error) {
	return i(ctx, target.Function, payload)
}

func functions(env *step.Env, servers *connect.Connector, userCode userfunction.Caller) Invoke {
	byName := map[string]lambda.Handler{
		nodes.InputType.Function():     input.New(env),
		nodes.OutputType.Function():    output.New(env),
		nodes.TransformType.Function(): transform.New(env, userCode),
		nodes.RetryType.Function():     retry.New(env),
		nodes.RouterType.Function():    router.New(env),
		nodes.ApprovalType.Function():  approval.New(env),
		nodes.AgentType.Function():     agent.New(env, servers, userCode),
		nodes.AgentLoopType.Function(): agentloop.New(env, servers, userCode),
		nodes.ToolType.Function():      tool.New(env, servers),
		nodes.EvaluatorType.Function(): evaluator.New(env, userCode),
		nodes.MapType.Function():       mapper.New(env),
		nodes.SubflowType.Function():   subflow.New(env),
		workflow.BoundaryFunction:      boundary.New(env, userCode),
		templates.ReviewFunction:       review.Handler{},
	}
	invoke := Invoke(func(ctx context.Context, function string, payload []byte) ([]byte, error) {
		return byName[function].Invoke(ctx, payload)
	})
	byName[nodes.BuilderType.Function()] = builder.New(env, invoke, nodes.ToolType.Function())
	return invoke
}
