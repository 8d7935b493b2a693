package step

import (
	"cmp"
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/store"
)

// Input returns the input of the step's workflow, the run's or what it was called with, as its guardrails have left it.
func (s *Step) Input(ctx context.Context) (input any, err error) {
	depth := len(s.frames)
	for depth > 0 && s.frames[depth-1].Node.Type == nodes.MapType {
		depth--
	}
	entered, err := s.entry(ctx, s.frames[:depth])
	switch {
	case err != nil:
	case entered.Input.Len() > 0:
		err = s.handle.Decode(ctx, entered.Input, &input)
	case depth > 0:
		return s.itemOf(ctx, s.frames[depth-1])
	default:
		var request *runs.Request
		if request, err = s.handle.Request(ctx); err == nil {
			err = s.handle.Decode(ctx, request.Input, &input)
		}
	}
	return input, err
}

// Context returns the run's global context, as the nearest middleware around the step has left it.
func (s *Step) Context(ctx context.Context) (fields map[string]any, _ error) {
	stored, err := s.storedContext(ctx)
	if err == nil {
		err = s.handle.Decode(ctx, stored, &fields)
	}
	if fields == nil {
		fields = map[string]any{}
	}
	return fields, err
}

// SetContext replaces the context for the rest of this step. An input node's also holds for all of its workflow.
func (s *Step) SetContext(ctx context.Context, fields map[string]any) (err error) {
	s.context, err = s.putValue(ctx, fields)
	return err
}

func (s *Step) storedContext(ctx context.Context) (store.Value, error) {
	if s.context.Len() > 0 {
		return s.context, nil
	}
	for depth := len(s.frames); depth >= 0; depth-- {
		if entered, err := s.entry(ctx, s.frames[:depth]); err != nil || entered.Context.Len() > 0 {
			return entered.Context, err
		}
	}
	request, err := s.handle.Request(ctx)
	if err != nil {
		return store.Value{}, err
	}
	return request.Context, nil
}

// entry returns the input step of the workflow that runs within the frames, if that has guardrails
// or middleware and has finished. Otherwise it returns an empty step, and has read nothing.
func (s *Step) entry(ctx context.Context, frames []runs.Frame) (runs.Step, error) {
	program, id := s.Version.Program, runs.StepID{Visit: 1}
	if len(frames) > 0 {
		program, id.Scope = frames[len(frames)-1].Program(), frames[len(frames)-1].Scope()
	}
	for _, node := range program.OfType(nodes.InputType) {
		if id.Node = node.ID; id != s.ID && node.Calls() != nodes.CallsNothing {
			if record, err := s.handle.Step(ctx, id); err != nil || record.Finished() {
				return *cmp.Or(record, &runs.Step{}), err
			}
		}
	}
	return runs.Step{}, nil
}
