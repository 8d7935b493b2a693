package step

import (
	"context"
	"strings"

	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/script"
)

// ScriptedModel plays the script's next reply to this node's call of a model.
func (s *Step) ScriptedModel(ctx context.Context) (script.ModelReply, error) {
	earlier := 0
	// A fallback goes on in the list where its model left off.
	err := s.eachAnswered(ctx, func(kind, _ string, count int) {
		if kind == runs.KindModel {
			earlier += count
		}
	})
	if err != nil {
		return script.ModelReply{}, err
	}
	return s.Script.Model(ctx, s.ID.Label(), s.ID.Node, earlier)
}

// ScriptedTool plays the script's next reply to this node's call of a tool.
func (s *Step) ScriptedTool(ctx context.Context, tool nodes.ToolRef) (script.ToolReply, error) {
	earlier := 0
	err := s.eachAnswered(ctx, func(_, target string, count int) {
		if target == tool.String() {
			earlier += count
		}
	})
	if err != nil {
		return script.ToolReply{}, err
	}
	return s.Script.Tool(ctx, s.ID.Label(), tool, earlier)
}

// eachAnswered visits the counts of the calls that this node has had answered, over all its visits.
func (s *Step) eachAnswered(ctx context.Context, visit func(kind, target string, count int)) error {
	for id := (runs.StepID{Scope: s.ID.Scope, Node: s.ID.Node, Visit: 1}); id.Visit <= s.ID.Visit; id.Visit++ {
		record, err := s.handle.Step(ctx, id)
		if err != nil {
			return err
		}
		for called, count := range record.Answered {
			kind, target, _ := strings.Cut(called, " ")
			visit(kind, target, count)
		}
	}
	return nil
}
