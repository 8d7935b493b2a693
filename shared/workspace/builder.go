package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"agentforge/shared/finding"
	"agentforge/shared/money"
)

// Builder is the settings of what drafts workflows.
type Builder struct {
	At        finding.Position
	Model     string     `json:"model" kind:"model" doc:"By default the first model that has a key, and that policy allows."`
	MaxCost   *money.USD `json:"max_cost_usd" default:"2" doc:"The most that one request may cost, with its repairs."`
	MaxTokens int64      `json:"max_tokens" min:"1" max:"10000000" default:"16000" doc:"The most tokens in one reply."`
}

// Cap is the most that one request may cost, with its repairs.
func (b Builder) Cap() money.USD { return *cmp.Or(b.MaxCost, new(2*money.Dollar)) }

// ReplyTokens bounds one reply.
func (b Builder) ReplyTokens() int64 { return cmp.Or(b.MaxTokens, 16_000) }

func (b Builder) check(report finding.Report) {
	if _, _, ok := SplitModel(b.Model); !ok && b.Model != "" {
		report.Error(b.At, "invalid_value", fmt.Sprintf("the builder's model %q has no provider", b.Model), "write provider/model")
	}
}

// suggested has a capable and a cheap model of each built-in provider. None is a frontier model.
var suggested = []struct {
	provider, key, baseURL string
	models                 []string
}{
	{Anthropic, AnthropicKey, AnthropicBaseURL, []string{"anthropic/claude-sonnet-4-6", "anthropic/claude-haiku-4-5"}},
	{OpenAI, OpenAIKey, OpenAIBaseURL, []string{"openai/gpt-5.2", "openai/gpt-4o-mini"}},
	{Google, GoogleKey, GoogleBaseURL, []string{"google/gemini-2.5-pro", "google/gemini-2.5-flash"}},
}

// UsableModels lists models that the workspace can reach and its policy allows: some of each built-in
// provider for which isSet knows a key or an address, and then those that the file names.
func (c *Config) UsableModels(isSet func(name string) bool) (models []string) {
	reachable := slices.Collect(maps.Keys(c.Providers))
	for _, each := range suggested {
		if slices.Contains(reachable, each.provider) || isSet(each.key) || isSet(each.baseURL) {
			models, reachable = append(models, each.models...), append(reachable, each.provider)
		}
	}
	for _, model := range slices.Sorted(maps.Keys(c.Models)) {
		if !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	return slices.DeleteFunc(models, func(model string) bool {
		provider, _, _ := SplitModel(model)
		return c.Policy.Forbids(provider) || !slices.Contains(reachable, canonicalProvider(provider))
	})
}
