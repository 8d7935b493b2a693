package step

import (
	"context"
	"maps"
	"slices"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/workflow"
)

// Value is the output of another node, or a map's item.
type Value struct {
	Node   string
	Output any
	// Maker is nil for an item.
	Maker *workflow.Node
	step  runs.StepID
}

// IsFrom reports whether a node of the type made the value.
func (v Value) IsFrom(kind *nodes.Type) bool { return v.Maker != nil && v.Maker.Type == kind }

// Values is outputs of different nodes.
type Values []Value

// Merged is the values as one: the value itself if there is just one, else an object by node id.
func (v Values) Merged() any {
	if len(v) == 1 {
		return v[0].Output
	}
	merged := map[string]any{}
	for _, value := range v {
		merged[value.Node] = value.Output
	}
	return merged
}

// ByName gives each value under the expression that names it.
func (v Values) ByName() map[string]any {
	named := map[string]any{}
	for _, value := range v {
		if value.Maker == nil {
			named[nodes.ItemRoot] = value.Output
		} else {
			named["upstream."+value.Node+".output"] = value.Output
		}
	}
	return named
}

// arrivals is the steps whose outputs reach a step, looking through the nodes that pass values on.
type arrivals struct {
	// sentBack came over again edges, and forward over the others.
	forward, sentBack []runs.StepID
	gates             []runs.StepID
}

// all keeps the latest visit of each node.
func (a arrivals) all() []runs.StepID { return latestOfEach(slices.Concat(a.forward, a.sentBack)) }

func latestOfEach(ids []runs.StepID) []runs.StepID {
	var kept []runs.StepID
	for _, id := range ids {
		if i := slices.IndexFunc(kept, func(other runs.StepID) bool { return other.Node == id.Node }); i < 0 {
			kept = append(kept, id)
		} else {
			kept[i].Visit = max(kept[i].Visit, id.Visit)
		}
	}
	return kept
}

func (s *Step) arrivals(ctx context.Context) (a arrivals, err error) {
	for _, edge := range s.slots.Incoming(s.Node.Workflow.Graph, s.Node.Flow) {
		from := s.sibling(edge.From.ID)
		sources, kind := []runs.StepID{from}, s.Node.Workflow.Node(from.Node).Type
		if kind.PassesThrough && edge.Port != nodes.PortError {
			record, err := s.finished(ctx, from)
			if err != nil {
				return a, err
			}
			if sources = record.Sources; !edge.IsAgain() {
				a.gates = append(a.gates, record.Gates...)
			}
			// What was sent back travels on, until a retry node has something newer to send.
			if !edge.IsAgain() || len(sources) == 0 {
				a.sentBack = append(a.sentBack, record.SentBack...)
			}
		}
		if kind.Gate {
			a.gates = append(a.gates, from)
		}
		if edge.IsAgain() {
			a.sentBack = append(a.sentBack, sources...)
		} else {
			a.forward = append(a.forward, sources...)
		}
	}
	a.forward, a.gates = latestOfEach(a.forward), latestOfEach(a.gates)
	return a, nil
}

func (s *Step) valuesOf(ctx context.Context, ids []runs.StepID, read func(context.Context, runs.StepID) (any, error)) (Values, error) {
	values := make(Values, len(ids))
	for i, id := range ids {
		output, err := read(ctx, id)
		if err != nil {
			return nil, err
		}
		_, program := id.Scope.Resolve(s.Version.Program)
		values[i] = Value{id.Node, output, program.Node(id.Node), id}
	}
	return values, nil
}

// Incoming returns what came in.
func (s *Step) Incoming(ctx context.Context) (Values, error) {
	return s.incoming(ctx, arrivals.all)
}

func (s *Step) incoming(ctx context.Context, choose func(arrivals) []runs.StepID) (Values, error) {
	if s.Node.Flow.Alone {
		item, err := s.itemOf(ctx, s.frames[len(s.frames)-1])
		return Values{{Node: nodes.ItemRoot, Output: item}}, err
	}
	arrived, err := s.arrivals(ctx)
	if err != nil {
		return nil, err
	}
	return s.valuesOf(ctx, choose(arrived), s.passedBy)
}

// InputOf returns what a value was made from: what its step was given, or else the workflow's input.
func (s *Step) InputOf(ctx context.Context, value Value) (input any, err error) {
	if value.Maker != nil {
		if record, err := s.finished(ctx, value.step); err != nil {
			return nil, err
		} else if record.Input.Len() > 0 {
			err = s.handle.Decode(ctx, record.Input, &input)
			return input, err
		}
	}
	return s.Input(ctx)
}

// Feedback returns why a loop came round to this step: what reached its retry
// node, and what the gates on the way there said. It is empty in a first round.
func (s *Step) Feedback(ctx context.Context) (Values, error) {
	ids, err := s.feedback(ctx)
	if err != nil {
		return nil, err
	}
	feedback, err := s.valuesOf(ctx, ids, s.outputOf)
	for _, value := range feedback {
		if verdict, ok := value.Output.(map[string]any); ok && value.Maker.Type.Gate {
			// The value repeats what was judged.
			maps.DeleteFunc(verdict, func(key string, field any) bool {
				return key == "value" || slices.Contains([]string{"", "{}", "null"}, jsonvalue.Text(field))
			})
		}
	}
	return feedback, err
}

// feedback falls back on that for the map or subflow around the step.
func (s *Step) feedback(ctx context.Context) ([]runs.StepID, error) {
	retry := s.slots.SentBack(s.Node.Workflow.Graph, s.Node.Flow)
	if retry == nil && len(s.frames) > 0 {
		parent, err := s.handle.Step(ctx, s.frames[len(s.frames)-1].Step)
		if err != nil {
			return nil, err
		}
		return parent.Items.Feedback, nil
	} else if retry == nil {
		return nil, nil
	}
	record, err := s.finished(ctx, s.sibling(retry.ID))
	if err != nil {
		return nil, err
	}
	if len(record.Sources) == 0 {
		record.Sources = record.SentBack
	}
	return latestOfEach(slices.Concat(record.Sources, record.Gates)), nil
}

// checkIncoming applies the node's input_schema. What a loop sends back is not held to it.
func (s *Step) checkIncoming(ctx context.Context) error {
	if s.Node.InputSchema.Schema == nil {
		return nil
	}
	values, err := s.incoming(ctx, func(a arrivals) []runs.StepID { return a.forward })
	for _, value := range values {
		if err := s.Node.InputSchema.Require(value.Output, "invalid_input", "the output of "+value.Node); err != nil {
			return err
		}
	}
	return err
}
