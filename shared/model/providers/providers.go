// Package providers finds the model.Model behind a provider's name.
package providers

import (
	"cmp"
	"context"

	"agentforge/shared/fault"
	"agentforge/shared/model"
	"agentforge/shared/model/anthropic"
	"agentforge/shared/model/google"
	"agentforge/shared/model/openai"
	"agentforge/shared/workspace"
)

// Settings is the only source of keys and addresses.
type Settings interface {
	// Secret is "" if it is not set.
	Secret(name string) string
	// Expand fills in the secrets that a text of the workspace file refers to.
	Expand(text string) (string, error)
	// Setting is a value that need not be redacted, or "".
	Setting(ctx context.Context, name string) (string, error)
}

type builtIn struct {
	api          workspace.API
	key, baseURL string
}

var builtIns = map[string]builtIn{
	workspace.OpenAI:      {workspace.ResponsesAPI, workspace.OpenAIKey, workspace.OpenAIBaseURL},
	workspace.Anthropic:   {workspace.AnthropicAPI, workspace.AnthropicKey, workspace.AnthropicBaseURL},
	workspace.Google:      {workspace.GoogleAPI, workspace.GoogleKey, workspace.GoogleBaseURL},
	workspace.GoogleAlias: {workspace.GoogleAPI, workspace.GoogleKey, workspace.GoogleBaseURL},
}

// Open returns a provider from the workspace file, or else a built-in one. It sends nothing.
func Open(ctx context.Context, config *workspace.Config, settings Settings, provider string) (model.Model, error) {
	if registered, found := config.Providers[provider]; found {
		return openRegistered(registered, settings)
	}
	known, found := builtIns[provider]
	if !found {
		return nil, fault.New(fault.Fatal, "unknown_provider", "the provider %q is not under providers in %s", provider, workspace.FileName)
	}
	baseURL, err := settings.Setting(ctx, known.baseURL)
	if err != nil {
		return nil, err
	}
	key := settings.Secret(known.key)
	if key == "" && baseURL == "" {
		return nil, fault.New(fault.Permission, "model_unauthorized", "%s needs %s or %s to be set; without a key, run with --script",
			provider, known.key, known.baseURL)
	}
	if provider == workspace.OpenAI && baseURL != "" {
		known.api = workspace.ChatCompletionsAPI // the one that every compatible server has
	}
	return speaking(known.api, model.Endpoint{BaseURL: baseURL, APIKey: key}), nil
}

func openRegistered(provider workspace.Provider, settings Settings) (model.Model, error) {
	var failure error
	expand := func(text string) string {
		expanded, err := settings.Expand(text)
		failure = cmp.Or(failure, err)
		return expanded
	}
	endpoint := model.Endpoint{BaseURL: expand(provider.BaseURL), APIKey: expand(provider.APIKey), Headers: map[string]string{}}
	for name, value := range provider.Headers {
		endpoint.Headers[name] = expand(value)
	}
	if failure != nil {
		return nil, failure
	}
	return speaking(provider.API, endpoint), nil
}

func speaking(api workspace.API, endpoint model.Endpoint) model.Model {
	switch api {
	case workspace.ResponsesAPI:
		return openai.Responses(endpoint)
	case workspace.AnthropicAPI:
		return anthropic.Endpoint(endpoint)
	case workspace.GoogleAPI:
		return google.Endpoint(endpoint)
	default:
		return openai.Endpoint(endpoint)
	}
}
