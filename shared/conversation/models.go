package conversation

import (
	"context"

	"agentforge/shared/model"
	"agentforge/shared/model/providers"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
)

// Provider returns what answers for a model. In a scripted run no provider is ever reached.
func Provider(ctx context.Context, s *step.Step, wanted nodes.Model) (model.Model, error) {
	if s.Script != nil {
		return scripted{s}, nil
	}
	return providers.Open(ctx, s.Config, settings{s}, wanted.Provider)
}

// settings implements providers.Settings.
type settings struct{ *step.Step }

func (s settings) Secret(name string) string          { return s.Secrets.Get(name) }
func (s settings) Expand(text string) (string, error) { return s.Secrets.Expand(text) }

// scripted plays the run's script.
type scripted struct{ step *step.Step }

func (m scripted) Generate(ctx context.Context, request model.Request) (*model.Reply, error) {
	line, err := m.step.ScriptedModel(ctx)
	if err != nil {
		return nil, err
	}
	reply := &model.Reply{Text: line.Text, Reasoning: line.Reasoning, Stop: model.Finished, Tokens: &model.Tokens{Input: line.InputTokens, Output: line.OutputTokens}}
	if line.OutputTokens > request.MaxTokens {
		reply.Stop, reply.Tokens.Output = model.CutOff, request.MaxTokens
	}
	if line.JSON != nil {
		reply.Text = string(line.JSON.JSON())
	}
	for i, call := range line.ToolCalls {
		reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: model.CallID(len(request.Messages), i), Name: call.Tool.String()})
		if call.Arguments != nil {
			reply.ToolCalls[i].Arguments = string(call.Arguments.JSON())
		}
	}
	return reply, nil
}
