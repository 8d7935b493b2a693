package tools

import (
	"context"
	"fmt"

	"agentforge/shared/fault"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/tools/toolport"
	"agentforge/shared/workflow"
)

func definitionOf(callee *workflow.Callee) Definition {
	return Definition{callee.Grant.Server, toolport.Tool{Name: callee.Name, Description: callee.Told(), Schema: callee.Grant.Parameters()}}
}

// delegate makes a call one of a workflow. That runs in a scripted run too, unless the script has replies for it.
func (b Box) delegate(call *step.Call, callee *workflow.Callee, arguments map[string]any) {
	definition := definitionOf(callee)
	call.Prepare = func(ctx context.Context) error {
		if err := definition.Require(arguments); err != nil {
			return err
		}
		err := b.Step.CheckInput(ctx, callee.Grant.Takes, callee.Grant.Input(arguments), "the input of "+callee.Name)
		if refusal := fault.As(err); refusal != nil {
			refusal.Code = toolport.InvalidArguments
		}
		return err
	}
	if !b.Step.Script.StandsIn(b.Step.ID.Label(), definition.Ref()) {
		call.Kind = runs.KindWorkflow
	}
	call.Delegation = step.Delegation{Callee: callee, Result: func(ended step.ItemResult) any {
		if failure := ended.Error; failure != nil {
			return toolport.Result{IsError: true, Text: fmt.Sprintf("the workflow %s failed: %s [%s]", callee.Name, failure.Message, failure.Code)}
		}
		return resultOf(ended.Output)
	}}
}
