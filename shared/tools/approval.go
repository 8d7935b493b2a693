package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/tools/toolport"
)

// needsApproval asks when in doubt: a condition that names a missing field, or fails, has not said no.
func (k *Kit) needsApproval(ctx context.Context, granted *Granted, arguments map[string]any) bool {
	scope := maps.Clone(k.scope)
	scope[nodes.ArgsRoot] = arguments
	return slices.ContainsFunc(granted.approvals, func(approval nodes.ToolApproval) bool {
		if approval.When.Condition == nil {
			return true
		}
		holds, err := approval.When.Holds(ctx, scope)
		return holds || err != nil
	})
}

// approvalOf returns the question for a call, or nil if it needs none. Its name holds a hash
// of the arguments, so an answer can never be taken for that of a call with others.
func (k *Kit) approvalOf(ctx context.Context, name string, granted *Granted, arguments map[string]any) *step.Question {
	tool := granted.Definition.Ref()
	if !k.needsApproval(ctx, granted, arguments) {
		return nil
	}
	return &step.Question{
		Name: fmt.Sprintf("%s-%.16s", name, fingerprint(tool, arguments)), Reason: runs.ReasonToolApproval,
		Message: fmt.Sprintf("%s wants to call %s", k.box.Step.ID.Label(), tool),
		Actions: []runs.Action{{Value: nodes.PortApproved, Label: "Approve this call"}, {Value: nodes.PortRejected, Label: "Reject"}},
		Show: func(context.Context) (any, error) {
			return map[string]any{"tool": tool.String(), "arguments": arguments}, nil
		},
	}
}

// AskAhead opens the approval that a later Call will wait for, if it needs one.
func (k *Kit) AskAhead(ctx context.Context, name, tool string, chosen map[string]any) error {
	granted := k.find(tool)
	arguments := granted.Complete(chosen)
	if question := k.approvalOf(ctx, name, granted, arguments); question != nil && granted.Definition.Require(arguments) == nil {
		return k.box.Step.Ask(ctx, *question)
	}
	return nil
}

// Call calls a tool that the kit has, as Box.Call does, once a person has approved it if that is needed.
func (k *Kit) Call(ctx context.Context, name, tool string, chosen map[string]any) (toolport.Result, error) {
	granted := k.find(tool)
	arguments := granted.Complete(chosen)
	if question := k.approvalOf(ctx, name, granted, arguments); question != nil {
		// Nobody is asked about a call that could not be made.
		if err := granted.Definition.Require(arguments); err != nil {
			return toolport.Result{}, err
		}
		answer, err := k.box.Step.Await(ctx, *question)
		if err != nil {
			return toolport.Result{}, err
		}
		if answer.Action != nodes.PortApproved {
			return toolport.Result{IsError: true, Text: "A person rejected this call, and it was not made. " + answer.Comment}, nil
		}
	}
	return k.box.Call(ctx, name, granted.Definition.Ref(), arguments)
}
