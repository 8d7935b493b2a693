package workspace

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"agentforge/shared/finding"
	"agentforge/shared/money"
)

// OpenAI is the provider that needs no entry in the workspace file.
const OpenAI = "openai"

// Provider is an endpoint that speaks OpenAI's Chat Completions.
type Provider struct {
	BaseURL string            `json:"base_url" required:"add its address, such as http://127.0.0.1:11434/v1"`
	APIKey  string            `json:"api_key"`
	Headers map[string]string `json:"headers"`
}

// Price is what a model costs per million tokens.
type Price struct {
	At          finding.Position
	Input       *money.USD `json:"input_per_mtok"`
	CachedInput *money.USD `json:"cached_input_per_mtok"`
	Output      *money.USD `json:"output_per_mtok"`
	Tier        string     `json:"tier" enum:"local,balanced,frontier"`
}

// Rates is a complete price.
type Rates struct{ Input, CachedInput, Output money.USD }

//go:embed prices.json
var pricesJSON []byte

var builtInPrices = sync.OnceValue(func() map[string]Price {
	var table struct{ Models map[string]Price }
	if err := json.Unmarshal(pricesJSON, &table); err != nil {
		panic(err) // the table is part of the build
	}
	return table.Models
})

// Rates returns a model's price. A model without one is unpriced, never free, unless it is local.
func (c *Config) Rates(model string) (Rates, bool) {
	var input, cached, output *money.USD
	for _, price := range []Price{builtInPrices()[model], c.Models[model]} {
		if price.Tier == "local" {
			input, cached, output = new(money.USD), nil, new(money.USD)
		}
		if price.Input != nil {
			input, cached = price.Input, nil
		}
		cached, output = cmp.Or(price.CachedInput, cached, input), cmp.Or(price.Output, output)
	}
	if input == nil || output == nil {
		return Rates{}, false
	}
	return Rates{Input: *input, CachedInput: *cached, Output: *output}, true
}

// ProviderNames lists the providers that a model may name.
func (c *Config) ProviderNames() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq([]string{OpenAI}, maps.Keys(c.Providers)))))
}

// SplitModel splits provider/model. The model's own id may hold further slashes.
func SplitModel(name string) (provider, id string, ok bool) {
	provider, id, _ = strings.Cut(name, "/")
	return provider, id, provider != "" && id != ""
}

// The settings of the built-in provider, under the names that its SDK reads.
const (
	OpenAIKey     = "OPENAI_API_KEY"
	OpenAIBaseURL = "OPENAI_BASE_URL"
)
