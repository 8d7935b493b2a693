package step

import (
	"context"

	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/script"
)

// ScriptedModel plays the script's next reply to this node's call of a model. A fallback goes on where its model left off.
func (s *Step) ScriptedModel(ctx context.Context) (script.ModelReply, error) {
	earlier, err := s.answers(ctx, runs.KindModel, "")
	if err != nil {
		return script.ModelReply{}, err
	}
	return s.Script.Model(ctx, s.ID.Label(), s.ID.Node, earlier)
}

// ScriptedTool plays the script's next reply to this node's call of a tool; kind is what the call counts as.
func (s *Step) ScriptedTool(ctx context.Context, kind string, tool nodes.ToolRef) (script.ToolReply, error) {
	earlier, err := s.answers(ctx, kind, tool.String())
	if err != nil {
		return script.ToolReply{}, err
	}
	return s.Script.Tool(ctx, s.ID.Label(), tool, earlier)
}

// answers is runs.Step.Answers over all of the node's visits.
func (s *Step) answers(ctx context.Context, kind, target string) (count int, _ error) {
	for id := (runs.StepID{Scope: s.ID.Scope, Node: s.ID.Node, Visit: 1}); id.Visit <= s.ID.Visit; id.Visit++ {
		record, err := s.handle.Step(ctx, id)
		if err != nil {
			return 0, err
		}
		count += record.Answers(kind, target)
	}
	return count, nil
}
