package step

import (
	"context"
	"maps"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/store"
	"agentforge/shared/workflow"
)

// finishRun ends a run in which everything is settled.
func (s *Step) finishRun(ctx context.Context) error {
	output, err := s.outputOfScope(ctx, s.Version.Program, "", s.slots)
	failure := fault.As(err)
	if err != nil && failure == nil {
		return err
	}
	err = s.handle.Update(ctx, func(c *runs.Change) error {
		if c.Status == runs.Completed {
			return nil // a duplicate delivery
		}
		if err := s.fence(c.Run); err != nil {
			return err
		}
		if failure != nil {
			c.Fail(failure)
		} else {
			c.Complete(output)
		}
		return nil
	})
	if err == nil && failure != nil {
		return errHalt // the execution fails with its run
	}
	return err
}

// outputOfScope returns the output of a workflow in which everything is settled, or a fault if it has none.
func (s *Step) outputOfScope(ctx context.Context, program *workflow.Program, scope runs.Scope, slots graph.Slots) (store.Value, error) {
	var outputs []store.Value
	for _, node := range program.Nodes {
		if visit := slots[node.ID].Visit; visit > 0 && (node.Type == nodes.OutputType || node.Flow.Alone) {
			record, err := s.finished(ctx, runs.StepID{Scope: scope, Node: node.ID, Visit: visit})
			if err != nil {
				return store.Value{}, err
			}
			outputs = append(outputs, record.Output)
		}
	}
	if len(outputs) == 0 {
		return store.Value{}, noOutput(program.Graph, slots)
	}
	return s.merge(ctx, outputs)
}

// merge lays later outputs over earlier ones, field by field where both are objects.
func (s *Step) merge(ctx context.Context, outputs []store.Value) (store.Value, error) {
	if len(outputs) == 1 {
		return outputs[0], nil
	}
	var merged any
	for _, stored := range outputs {
		var output any
		if err := s.handle.Decode(ctx, stored, &output); err != nil {
			return store.Value{}, err
		}
		earlier, earlierIsObject := merged.(map[string]any)
		if later, isObject := output.(map[string]any); isObject && earlierIsObject {
			maps.Copy(earlier, later)
		} else {
			merged = output
		}
	}
	return s.handle.PutValue(ctx, merged)
}

// noOutput explains a workflow that came to rest early. Only a join can swallow a live edge.
func noOutput(g *graph.Graph, slots graph.Slots) *fault.Error {
	var stuck []string
	for _, node := range g.Nodes {
		if node.JoinAll && slices.ContainsFunc(node.In, slots.Live) {
			stuck = append(stuck, node.ID)
		}
	}
	return fault.New(fault.Fatal, "no_output", "no output node ran, because not every edge into %s (join: all) was live", strings.Join(stuck, ", "))
}
