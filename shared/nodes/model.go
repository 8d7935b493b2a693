package nodes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/workspace"
)

// Model is a model and how to call it.
type Model struct {
	At          finding.Position
	Provider    string   `json:"provider" required:"add one, such as provider: openai" kind:"provider" doc:"A built-in provider, or one of the workspace's."`
	ID          string   `json:"model_id" required:"add one, such as model_id: gpt-4o-mini" doc:"The provider's name for the model."`
	Temperature *float64 `json:"temperature" max:"2" doc:"How much the replies vary."`
	MaxTokens   int64    `json:"max_tokens" min:"1" max:"10000000" doc:"The longest reply, with its reasoning."`
	// short is the name as it was written, if it was one text.
	short string
}

// UnmarshalNode reads provider/model, or the long form.
func (m *Model) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if !node.IsScalar() {
		d.Fields(key, node, m)
		return
	}
	*m = Model{At: node.At, short: node.Text}
	if provider, id, ok := workspace.SplitModel(node.Text); ok {
		m.Provider, m.ID = provider, id
	}
}

func (m Model) String() string { return m.Provider + "/" + m.ID }

func (m Model) isSet() bool { return m.At != finding.Position{} }

// Effort is how hard a model should reason; "" leaves it to the model.
type Effort string

var efforts = []string{"none", "low", "medium", "high"}

// UnmarshalNode reads a level, or true or false.
func (e *Effort) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	switch {
	case node.Kind == document.Bool:
		*e = map[string]Effort{"true": "medium", "false": "none"}[node.Literal]
	case !d.Expect(key, node, document.String):
	case slices.Contains(efforts, node.Text):
		*e = Effort(node.Text)
	default:
		d.Error(node.At, "invalid_value", fmt.Sprintf("%s cannot be %q", key, node.Text), finding.Suggest(node.Text, efforts))
	}
}

// Asking is the settings of every node that asks a model.
type Asking struct {
	Model           Model    `json:"model" doc:"The model to ask, as provider/model."`
	Provider        string   `json:"provider" kind:"provider" doc:"The provider, if model does not name it."`
	Fallback        Model    `json:"fallback_model" doc:"Takes over once the model's retries are spent, or its quota, key or name is refused."`
	Temperature     *float64 `json:"temperature" max:"2" doc:"How much the replies vary."`
	MaxTokens       int64    `json:"max_tokens" min:"1" max:"10000000" doc:"The longest reply, with its reasoning. By default 4096, plus any reasoning_budget."`
	Reasoning       Effort   `json:"reasoning" doc:"How hard the model reasons. True is medium, and false is none."`
	ReasoningBudget int64    `json:"reasoning_budget" min:"1" max:"1000000" doc:"How many tokens the model may reason for."`

	// PresetTemperature is set if the temperature is a template's, which the node cannot remove.
	PresetTemperature bool
}

// Models lists the model and then its fallback, with what the node says of both filled in.
func (a Asking) Models() []Model {
	const tokensByDefault = 4096
	models := []Model{a.Model}
	if a.Provider != "" && a.Model.short != "" {
		models[0].Provider, models[0].ID = a.Provider, strings.TrimPrefix(a.Model.short, a.Provider+"/")
	}
	if a.Fallback.isSet() {
		models = append(models, a.Fallback)
	}
	for i := range models {
		models[i].Temperature = cmp.Or(models[i].Temperature, a.Model.Temperature, a.Temperature)
		models[i].MaxTokens = cmp.Or(models[i].MaxTokens, a.Model.MaxTokens, a.MaxTokens, tokensByDefault+a.ReasoningBudget)
	}
	return models
}

// effort is some level if a budget alone asks for reasoning.
func (a Asking) effort() string {
	if a.Reasoning == "" && a.ReasoningBudget > 0 {
		return "medium"
	}
	return string(a.Reasoning)
}

// check wants a model; key is the setting that names it.
func (a Asking) check(c Check, key string) {
	if c.block(a.lacks(c.Name, key, c.At)) {
		return
	}
	for _, m := range a.Models() {
		if !m.checkNamed(c) {
			continue
		}
		m.checkKnown(c)
		if m.Temperature != nil && !a.PresetTemperature && !workspace.TraitsOf(m.Provider, m.ID).TakesTemperature(a.effort()) {
			c.Warn(m.At, "no_effect", fmt.Sprintf("%s takes no temperature, so none is sent", m), "remove it")
		}
		if a.ReasoningBudget >= m.MaxTokens {
			c.Warn(m.At, "no_room", "max_tokens includes the reasoning, and is not above reasoning_budget", "raise max_tokens")
		}
	}
}

func (m Model) checkProvider(c Check) {
	if providers := c.Catalogue.ProviderNames(); !slices.Contains(providers, m.Provider) {
		c.Block(m.At, "unknown_provider", fmt.Sprintf("the provider %q is not under providers in %s", m.Provider, workspace.FileName),
			finding.Suggest(m.Provider, providers))
	}
}

// checkNamed reports whether the model has both a provider and an id.
func (m Model) checkNamed(c Check) bool {
	switch {
	case m.Provider != "" && m.ID != "":
		return true
	case m.Provider == "" && m.short != "":
		c.Error(m.At, "invalid_value", fmt.Sprintf("the model %q has no provider", m.short), "write provider/model, such as openai/gpt-4o-mini")
	case !c.Reported(m.At):
		c.Error(m.At, "invalid_value", "the model's provider or id is empty", "name one, such as openai/gpt-4o-mini")
	}
	return false
}

func (m Model) checkKnown(c Check) {
	m.checkProvider(c)
	if _, priced := c.Catalogue.Rates(m.String()); !priced {
		fix := "give its price under models in " + workspace.FileName
		if c.Capped {
			c.Block(m.At, "unpriced_model", fmt.Sprintf("%s has no price, so it cannot run under a limit in dollars", m), fix)
		} else {
			c.Warn(m.At, "unpriced_model", fmt.Sprintf("%s has no price, so its cost will not be counted", m), fix)
		}
	}
}

// checkUnused warns of a model on a node that, as it is set, asks none.
func (a Asking) checkUnused(c Check, fix string) {
	if a.Model.isSet() {
		c.Warn(a.Model.At, "no_effect", c.Name+" asks no model in this mode", fix)
	}
}
