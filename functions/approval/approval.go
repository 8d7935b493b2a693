// Package approval runs approval nodes.
package approval

import (
	"cmp"
	"context"
	"maps"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/step"
)

// New returns the function.
func New(env *step.Env) *step.Function { return step.NewFunction(env, handle) }

func handle(ctx context.Context, s *step.Step, spec *nodes.Approval) (step.Result, error) {
	incoming, err := s.Incoming(ctx)
	if err != nil {
		return step.Result{}, err
	}
	question, err := questionOf(ctx, s, spec, incoming)
	if err != nil {
		return step.Result{}, err
	}
	answer, err := s.Await(ctx, question)
	if err != nil {
		return step.Result{}, err
	}
	result, value := step.Result{Port: answer.Action}, incoming.Merged()
	if answer.Action == nodes.PortApproved && answer.Input != nil {
		switch spec.Mode {
		case nodes.ProvideInput:
			value = augmented(value, answer.Input)
			result.Passed = value
		case nodes.EditOutput:
			value = answer.Input
			result.Passed, result.Edits = value, &incoming[0]
		}
	}
	result.Output = map[string]any{"decision": answer.Action, "actor": answer.Actor, "comment": answer.Comment, "input": answer.Input, "value": value}
	return result, nil
}

// augmented lays an object over an object. Anything else replaces what came in.
func augmented(value, input any) any {
	fields, isObject := value.(map[string]any)
	added, addsFields := input.(map[string]any)
	if !isObject || !addsFields {
		return input
	}
	fields = maps.Clone(fields)
	maps.Copy(fields, added)
	return fields
}

func questionOf(ctx context.Context, s *step.Step, spec *nodes.Approval, incoming step.Values) (step.Question, error) {
	question := step.Question{
		Name: "approval", Reason: runs.ReasonApproval, Patience: spec.Patience(), Approvers: spec.Approvers,
		OnTimeout: runs.Timeout{Action: spec.TimeoutAction(), Recipients: spec.EscalationRecipients},
	}
	scope, err := s.Scope(ctx)
	if err != nil {
		return question, err
	}
	question.Show = func(ctx context.Context) (any, error) { return show(ctx, s, spec, incoming, scope) }
	if spec.Notification != nil {
		question.Audience = &spec.Notification.Audience
		if question.Message, err = step.Text(ctx, "notification.message", spec.Notification.Message, scope); err != nil {
			return question, err
		}
	}
	question.Message = cmp.Or(question.Message, s.Node.Description, cmp.Or(s.Node.Name, s.Node.ID)+" needs a decision")
	if question.Form, err = formOf(spec, incoming); err != nil {
		return question, err
	}
	for _, action := range spec.AllActions() {
		takes := question.Form != nil && action.Value == nodes.PortApproved
		question.Actions = append(question.Actions, runs.Action{
			Value: action.Value, Label: cmp.Or(action.Label, action.Value), TakesValue: takes,
			RequiresInput: action.RequiresInput || (takes && spec.Mode == nodes.ProvideInput),
		})
	}
	return question, nil
}

const textSchema = `{"type":"object","required":["text"],"properties":{"text":{"type":"string"}}}`

func formOf(spec *nodes.Approval, incoming step.Values) (form *runs.Form, err error) {
	wanted := spec.Schema
	switch form = (&runs.Form{}); {
	case spec.Mode == nodes.ProvideInput:
	case spec.Mode != nodes.EditOutput:
		return nil, nil
	case len(incoming) != 1:
		return nil, fault.New(fault.Validation, "invalid_input", "edit_output edits one output, and %d came in; put a transform before it", len(incoming))
	default:
		form.Initial, err = jsonvalue.Encode(incoming[0].Output)
		if fields, _ := incoming[0].Output.(map[string]any); incoming[0].IsFrom(nodes.AgentType) && fields["text"] != nil {
			form.Schema = []byte(textSchema)
		}
		if maker := incoming[0].Maker; maker != nil {
			wanted = cmp.Or(wanted, nodes.Promised(maker.Spec))
		}
	}
	if wanted.Schema != nil {
		form.Schema = wanted.JSON
	}
	return form, err
}
