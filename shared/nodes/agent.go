package nodes

import (
	"fmt"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
	"agentforge/shared/workspace"
)

// Agent asks a model, which may call tools before it answers.
type Agent struct {
	Model        Model     `json:"model" required:"name one, such as model: openai/gpt-4o-mini"`
	SystemPrompt Template  `json:"system_prompt"`
	Prompt       Template  `json:"prompt"`
	Context      []string  `json:"context"`
	Tools        []ToolRef `json:"tools"`
	OutputSchema Schema    `json:"output_schema"`
	// MaxIterations bounds the model's turns that call tools.
	MaxIterations int `json:"max_iterations" min:"1" max:"1000"`
}

// Ports implements Spec.
func (*Agent) Ports() []string { return []string{PortOut, PortError} }

// Uses implements Spec.
func (a *Agent) Uses() []Use { return slices.Concat(a.SystemPrompt.uses(), a.Prompt.uses()) }

// Shape implements Spec.
func (a *Agent) Shape() *schema.Shape {
	if a.OutputSchema.At == (finding.Position{}) {
		return schema.Object(map[string]*schema.Shape{"text": schema.Of("string")})
	}
	return a.OutputSchema.Shape()
}

// Check implements Checker.
func (a *Agent) Check(c Check) {
	a.Model.check(c)
	for _, tool := range a.Tools {
		tool.check(c)
	}
	if !a.OutputSchema.Shape().MayBe("object") {
		c.Error(a.OutputSchema.At, "invalid_schema", "an agent's output_schema must describe an object",
			"make it type: object, with the value as one of its properties")
	}
}

// Model is a model and how to call it.
type Model struct {
	At          finding.Position
	Provider    string   `json:"provider" required:"add one, such as provider: openai"`
	ID          string   `json:"model_id" required:"add one, such as model_id: gpt-4o-mini"`
	Temperature *float64 `json:"temperature" max:"2"`
	MaxTokens   int64    `json:"max_tokens" min:"1" max:"10000000"`
}

// UnmarshalNode reads provider/model, or the long form.
func (m *Model) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if !node.IsScalar() {
		d.Fields(key, node, m)
	} else if provider, id, ok := workspace.SplitModel(node.Text); ok {
		*m = Model{At: node.At, Provider: provider, ID: id}
	} else {
		d.Error(node.At, "invalid_value", fmt.Sprintf("the model %q has no provider", node.Text), "write provider/model, such as openai/gpt-4o-mini")
	}
}

func (m Model) String() string { return m.Provider + "/" + m.ID }

func (m Model) check(c Check) {
	if m.Provider == "" || m.ID == "" {
		return
	}
	if providers := c.Catalogue.ProviderNames(); !slices.Contains(providers, m.Provider) {
		c.Block(m.At, "unknown_provider", fmt.Sprintf("the provider %q is not under providers in %s", m.Provider, workspace.FileName),
			finding.Suggest(m.Provider, providers))
	}
	if _, priced := c.Catalogue.Rates(m.String()); !priced {
		fix := "give its price under models in " + workspace.FileName
		if c.Capped {
			c.Block(m.At, "unpriced_model", fmt.Sprintf("%s has no price, so it cannot run under max_cost_usd", m), fix)
		} else {
			c.Warn(m.At, "unpriced_model", fmt.Sprintf("%s has no price, so its cost will not be counted", m), fix)
		}
	}
}
