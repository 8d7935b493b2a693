package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
	"agentforge/shared/tools/toolport"
)

// approversOf returns the approvers of each approval that a call needs. Where grants name different ones, each list must approve.
// It asks when in doubt: a condition that names a missing field, or fails, has not said no.
func (k *Kit) approversOf(ctx context.Context, granted *Granted, arguments map[string]any) (lists []nodes.Approvers) {
	scope, needed := maps.Clone(k.scope), false
	scope[nodes.ArgsRoot] = arguments
	for _, approval := range granted.approvals {
		if approval.When.Condition != nil {
			if holds, err := approval.When.Holds(ctx, scope); !holds && err == nil {
				continue
			}
		}
		known := slices.ContainsFunc(lists, func(list nodes.Approvers) bool { return slices.Equal(list, approval.Approvers) })
		if needed = true; approval.Approvers != nil && !known {
			lists = append(lists, approval.Approvers)
		}
	}
	if needed && lists == nil {
		return []nodes.Approvers{nil}
	}
	return lists
}

// approvalsOf returns the questions for a call. Their names hold a hash of the
// arguments, so an answer can never be taken for that of a call with others.
func (k *Kit) approvalsOf(ctx context.Context, name string, granted *Granted, arguments map[string]any) (questions []step.Question) {
	tool := granted.Definition.Ref()
	for _, approvers := range k.approversOf(ctx, granted, arguments) {
		question := step.Question{
			Name: fmt.Sprintf("%s-%.16s", name, fingerprint(tool, arguments)), Reason: runs.ReasonToolApproval, Approvers: approvers,
			Message: fmt.Sprintf("%s wants to call %s", k.box.Step.ID.Label(), tool),
			Actions: []runs.Action{{Value: nodes.PortApproved, Label: "Approve this call"}, {Value: nodes.PortRejected, Label: "Reject"}},
			Show: func(context.Context) (any, error) {
				return map[string]any{"tool": tool.String(), "arguments": arguments}, nil
			},
		}
		if approvers != nil {
			question.Name += fmt.Sprintf("-%.8s", jsonvalue.Hash(approvers))
		}
		questions = append(questions, question)
	}
	return questions
}

// AskAhead opens the first approval that a later Call will wait for, if it needs one.
func (k *Kit) AskAhead(ctx context.Context, name, tool string, chosen map[string]any) error {
	granted := k.find(tool)
	arguments := granted.Complete(chosen)
	if questions := k.approvalsOf(ctx, name, granted, arguments); questions != nil && granted.Definition.Require(arguments) == nil {
		return k.box.Step.Ask(ctx, questions[0])
	}
	return nil
}

// Call calls a tool that the kit has, as Box.Call does, once a person has approved it if that is needed.
func (k *Kit) Call(ctx context.Context, name, tool string, chosen map[string]any) (toolport.Result, error) {
	granted := k.find(tool)
	arguments := granted.Complete(chosen)
	for _, question := range k.approvalsOf(ctx, name, granted, arguments) {
		// Nobody is asked about a call that could not be made.
		if err := granted.Definition.Require(arguments); err != nil {
			return toolport.Result{}, err
		}
		answer, err := k.box.Step.Await(ctx, question)
		if err != nil {
			return toolport.Result{}, err
		}
		if answer.Action != nodes.PortApproved {
			return toolport.Result{IsError: true, Text: "A person rejected this call, and it was not made. " + answer.Comment}, nil
		}
	}
	return k.box.Call(ctx, name, granted.Definition.Ref(), arguments)
}
