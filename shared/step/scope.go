package step

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"agentforge/shared/escape"
	"agentforge/shared/expr"
	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
)

// Input returns the input of the step's workflow: the run's, or the subflow's.
func (s *Step) Input(ctx context.Context) (input any, err error) {
	for _, frame := range slices.Backward(s.frames) {
		if frame.Node.Type == nodes.SubflowType {
			return s.itemOf(ctx, frame)
		}
	}
	request, err := s.handle.Request(ctx)
	if err == nil {
		err = s.handle.Decode(ctx, request.Input, &input)
	}
	return input, err
}

// Context returns the run's global context.
func (s *Step) Context(ctx context.Context) (map[string]any, error) {
	var fields map[string]any
	request, err := s.handle.Request(ctx)
	if err == nil {
		err = s.handle.Decode(ctx, request.Context, &fields)
	}
	if fields == nil {
		fields = map[string]any{}
	}
	return fields, err
}

// Scope loads what the node's expressions name, and nothing else.
func (s *Step) Scope(ctx context.Context) (expr.Scope, error) {
	about, upstream := map[string]any{"name": s.Node.Workflow.Name}, map[string]any{}
	scope := expr.Scope{
		"workflow":  about,
		"upstream":  upstream,
		"execution": map[string]any{"id": s.run.ID, "cost_usd": json.Number(s.record.CostBefore.Decimal())},
		"node":      map[string]any{"id": s.ID.Node, "name": cmp.Or(s.Node.Name, s.ID.Node), "visit": json.Number(strconv.Itoa(s.ID.Visit))},
	}
	for _, use := range s.Node.Spec.Uses() {
		for _, ref := range use.Refs {
			var err error
			_, hasInput := scope["input"]
			switch root, field := ref.Name(0), ref.Name(1); {
			case (root == "input" || (root == "workflow" && field != "name")) && !hasInput:
				scope["input"], err = s.Input(ctx)
				about["input"] = scope["input"]
			case root == nodes.ItemRoot && s.Node.Flow.Alone && scope[root] == nil:
				scope[root], err = s.itemOf(ctx, s.frames[len(s.frames)-1])
			case root == "context" && scope[root] == nil:
				scope[root], err = s.Context(ctx)
			case root == "upstream" && upstream[field] == nil:
				var output any
				output, err = s.latestOutput(ctx, field)
				upstream[field] = map[string]any{"output": output}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return scope, nil
}

// latest returns a node's latest visit before this step; it is 0 if there was none. A map's node reads what its map would.
func (s *Step) latest(ctx context.Context, node string) (runs.StepID, error) {
	if !s.Node.Flow.Alone {
		return s.sibling(node), nil
	}
	parent, err := s.handle.Step(ctx, s.frames[len(s.frames)-1].Step)
	if err != nil {
		return runs.StepID{}, err
	}
	for _, read := range parent.Items.Reads {
		if read.Node == node {
			return read, nil
		}
	}
	return runs.StepID{}, nil
}

func (s *Step) latestOutput(ctx context.Context, node string) (any, error) {
	id, err := s.latest(ctx, node)
	if err != nil || id.Visit == 0 {
		return nil, err
	}
	return s.outputOf(ctx, id)
}

// LastOutput returns the output of the node's previous visit, or nil.
func (s *Step) LastOutput(ctx context.Context) (any, error) {
	if s.ID.Visit == 1 {
		return nil, nil
	}
	return s.outputOf(ctx, s.sibling(s.ID.Node))
}

// FailedLastTime reports whether the node's previous visit ended on its error port.
func (s *Step) FailedLastTime() bool { return s.slots[s.ID.Node].Port == nodes.PortError }

func (s *Step) outputOf(ctx context.Context, id runs.StepID) (output any, err error) {
	record, err := s.finished(ctx, id)
	if err == nil {
		err = s.handle.Decode(ctx, record.Output, &output)
	}
	return output, err
}

// finished returns a step that the execution state says has run.
func (s *Step) finished(ctx context.Context, id runs.StepID) (*runs.Step, error) {
	record, err := s.handle.Step(ctx, id)
	if err == nil && !record.Finished() {
		return nil, fmt.Errorf("the execution has passed %s, but it has no checkpoint", id)
	}
	return record, err
}

// ExpressionFault fails a node whose expression could not be evaluated. It returns nil for nil.
func ExpressionFault(setting string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Validation, "expression_failed", "%s: %v", setting, err)
}

// Text fills a template; one that is not set gives "".
func Text(ctx context.Context, setting string, template nodes.Template, scope expr.Scope) (string, error) {
	if template.Template == nil {
		return "", nil
	}
	text, err := template.Text(ctx, scope, escape.None)
	return text, ExpressionFault(setting, err)
}

// Fill fills a mapping in which nothing is escaped; one that is not set gives nil.
func Fill(ctx context.Context, setting string, mapping *nodes.Mapping, scope expr.Scope) (any, error) {
	if mapping == nil {
		return nil, nil
	}
	value, err := mapping.Value(ctx, scope, nil)
	return value, ExpressionFault(setting, err)
}

// Map fills a mapping from the step's scope; one that is not set gives what came in.
func (s *Step) Map(ctx context.Context, setting string, mapping *nodes.Mapping) (any, error) {
	if mapping == nil {
		incoming, err := s.Incoming(ctx)
		return incoming.Merged(), err
	}
	scope, err := s.Scope(ctx)
	if err != nil {
		return nil, err
	}
	return Fill(ctx, setting, mapping, scope)
}
