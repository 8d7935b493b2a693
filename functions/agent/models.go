package agent

import (
	"cmp"
	"context"
	"fmt"

	"agentforge/shared/fault"
	"agentforge/shared/model"
	"agentforge/shared/model/openai"
	"agentforge/shared/nodes"
	"agentforge/shared/step"
	"agentforge/shared/workspace"
)

// modelFor returns what answers for a node's model. In a scripted run no provider is ever reached.
func modelFor(ctx context.Context, s *step.Step, wanted nodes.Model) (model.Model, error) {
	if s.Script != nil {
		return scripted{s, wanted.String()}, nil
	}
	if provider, registered := s.Config.Providers[wanted.Provider]; registered {
		baseURL, urlErr := s.Secrets.Expand(provider.BaseURL)
		key, keyErr := s.Secrets.Expand(provider.APIKey)
		headers, headersErr := s.Secrets.ExpandAll(provider.Headers)
		return openai.Endpoint{BaseURL: baseURL, APIKey: key, Headers: headers}, cmp.Or(urlErr, keyErr, headersErr)
	}
	if wanted.Provider != workspace.OpenAI {
		return nil, fault.New(fault.Fatal, "unknown_provider", "the provider %q is not under providers in %s", wanted.Provider, workspace.FileName)
	}
	baseURL, err := s.Setting(ctx, workspace.OpenAIBaseURL)
	key := s.Secrets.Get(workspace.OpenAIKey)
	if err == nil && key == "" && baseURL == "" {
		return nil, fault.New(fault.Permission, "model_unauthorized", "%s needs %s or %s to be set; without a key, run with --script",
			wanted, workspace.OpenAIKey, workspace.OpenAIBaseURL)
	}
	return openai.Endpoint{BaseURL: baseURL, APIKey: key}, err
}

// scripted plays the run's script.
type scripted struct {
	step *step.Step
	name string
}

func (m scripted) Generate(ctx context.Context, request model.Request) (*model.Reply, error) {
	earlier, err := m.step.Answered(ctx, m.name)
	if err != nil {
		return nil, err
	}
	line, err := m.step.Script.Model(ctx, m.step.ID.Node, earlier)
	if err != nil {
		return nil, err
	}
	reply := &model.Reply{Text: line.Text, Stop: model.Finished, Tokens: &model.Tokens{Input: line.InputTokens, Output: line.OutputTokens}}
	if line.OutputTokens > request.MaxTokens {
		reply.Stop, reply.Tokens.Output = model.CutOff, request.MaxTokens
	}
	if line.JSON != nil {
		reply.Text = string(line.JSON.JSON())
	}
	for i, call := range line.ToolCalls {
		reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: fmt.Sprintf("scripted_%d_%d", earlier, i), Name: call.Tool.String()})
		if call.Arguments != nil {
			reply.ToolCalls[i].Arguments = string(call.Arguments.JSON())
		}
	}
	return reply, nil
}
