package step

import (
	"context"
	"slices"

	"agentforge/shared/nodes"
	"agentforge/shared/runs"
)

// Value is the output of another node.
type Value struct {
	Node   string
	Output any
}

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
	for _, edge := range s.slots.Incoming(s.Version.Graph, s.Node.Flow) {
		from := runs.StepID{Node: edge.From.ID, Visit: s.slots[edge.From.ID].Visit}
		sources, kind := []runs.StepID{from}, s.Version.Node(from.Node).Type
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

func (s *Step) valuesOf(ctx context.Context, ids []runs.StepID) (Values, error) {
	values := make(Values, len(ids))
	for i, id := range ids {
		output, err := s.outputOf(ctx, id)
		if err != nil {
			return nil, err
		}
		values[i] = Value{id.Node, output}
	}
	return values, nil
}

// Incoming returns what came in.
func (s *Step) Incoming(ctx context.Context) (Values, error) {
	arrived, err := s.arrivals(ctx)
	if err != nil {
		return nil, err
	}
	return s.valuesOf(ctx, arrived.all())
}

// Feedback returns why a loop came round to this step: what reached its retry
// node, and what the gates on the way there said. It is empty in a first round.
func (s *Step) Feedback(ctx context.Context) (Values, error) {
	retry := s.slots.SentBack(s.Version.Graph, s.Node.Flow)
	if retry == nil {
		return nil, nil
	}
	record, err := s.finished(ctx, runs.StepID{Node: retry.ID, Visit: s.slots[retry.ID].Visit})
	if err != nil {
		return nil, err
	}
	if len(record.Sources) == 0 {
		record.Sources = record.SentBack
	}
	feedback, err := s.valuesOf(ctx, slices.Concat(record.Sources, record.Gates))
	for _, value := range feedback {
		if verdict, ok := value.Output.(map[string]any); ok && s.Version.Node(value.Node).Type.Gate {
			delete(verdict, "value") // it repeats what was judged
		}
	}
	return feedback, err
}

// checkIncoming applies the node's input_schema. What a loop sends back is not held to it.
func (s *Step) checkIncoming(ctx context.Context) error {
	if s.Node.InputSchema.Schema == nil {
		return nil
	}
	arrived, err := s.arrivals(ctx)
	if err != nil {
		return err
	}
	values, err := s.valuesOf(ctx, arrived.forward)
	for _, value := range values {
		if err := s.Node.InputSchema.Require(value.Output, "invalid_input", "the output of "+value.Node); err != nil {
			return err
		}
	}
	return err
}
