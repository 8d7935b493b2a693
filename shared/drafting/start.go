// Package drafting is the builder, which drafts a workflow from a description. A request is a run of a workflow of
// AgentForge's own, so its calls are journalled, capped and traced as any are.
package drafting

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"agentforge/shared/auditlog"
	"agentforge/shared/document"
	"agentforge/shared/drafting/prompt"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// Workflow is the name that the builder's runs go by.
const Workflow = "_builder"

// maxDefinition bounds what can be revised, since the model writes all of it again.
const maxDefinition = 128 << 10

const definition = `name: ` + Workflow + `
defaults: {timeout_seconds: 400, on_fail: fail}
limits: {max_cost_usd: %s, on_exhausted: fail}
nodes:
  request: {type: input}
  builder: {type: builder}
  result: {type: output}
edges: [request -> builder -> result]
`

// Request is what a user asks of the builder.
type Request struct {
	Description string            `json:"description" minLength:"1" maxLength:"20000" doc:"What the workflow should do, or what should change."`
	History     []prompt.ChatTurn `json:"history,omitempty" maxItems:"40" doc:"The chat's earlier turns, oldest first."`
	Name        string            `json:"name,omitempty" doc:"A name that no workflow has. By default that of what is revised, or else one that the model chooses."`
	Workflow    string            `json:"workflow,omitempty" maxLength:"200" doc:"The saved workflow to revise."`
	Version     int               `json:"version,omitempty" minimum:"0" doc:"Of that workflow; the latest by default."`
	Definition  string            `json:"definition,omitempty" doc:"The text to revise. With workflow, it takes the place of the saved text."`
	Files       map[string]string `json:"files,omitempty" doc:"The texts of the files that the definition names, by path."`
	Model       string            `json:"model,omitempty" maxLength:"200" doc:"provider/model, in place of the workspace's choice."`
	Script      json.RawMessage   `json:"script,omitempty" doc:"Replaces the model with the replies under models.builder."`
}

// Order is a request, and whose it is.
type Order struct {
	Request
	Workspace, ConfigPath, IdempotencyKey string
	Author                                auditlog.Author
}

// Brief is the input of the builder's run: a request with its version, text and name filled in.
type Brief struct {
	Request
	// New is set if the draft must be its workflow's first version.
	New   bool   `json:"new"`
	Actor string `json:"actor"`
	KeyID string `json:"key_id,omitempty"`
}

// Start starts the run for a request. For an idempotency key that was used before, it returns that run, and false.
func Start(ctx context.Context, service *runs.Service, order Order) (ref runs.Ref, created bool, _ error) {
	brief := Brief{Request: order.Request, Actor: order.Author.Actor, KeyID: order.Author.KeyID}
	config, err := service.Versions.Registry.Config(ctx, order.Workspace, order.ConfigPath)
	if err != nil {
		return ref, false, err
	}
	if err := brief.complete(ctx, service.Versions, order.Workspace); err != nil {
		return ref, false, err
	}
	// Secrets come first, since other refusals quote values.
	if err := cmp.Or(brief.refuseSecrets(ctx, service, order), brief.check(config)); err != nil {
		return ref, false, err
	}
	start := runs.Order{Workspace: order.Workspace, Workflow: Workflow, System: true, StartedBy: brief.Actor, IdempotencyKey: order.IdempotencyKey, KeyAlone: true}
	if brief.Script = nil; string(order.Script) != "null" {
		start.Script = order.Script
	}
	if start.Input, err = jsonvalue.Decode([]byte(jsonvalue.Text(brief))); err != nil {
		return ref, false, err
	}
	text := fmt.Sprintf(definition, config.Builder.Cap().Decimal())
	if start.Version, err = service.Versions.Install(ctx, order.Workspace, Workflow, order.ConfigPath, text); err != nil {
		return ref, false, err
	}
	return service.Start(ctx, start)
}

// complete fills in what is revised, and the name to save under.
func (b *Brief) complete(ctx context.Context, saved *versions.Service, workspace string) error {
	if b.Workflow != "" {
		head, err := saved.Head(ctx, workspace, b.Workflow)
		if err != nil {
			return err
		}
		b.Version = cmp.Or(b.Version, head.Latest)
		_, source, err := saved.Get(ctx, workspace, b.Workflow, b.Version)
		if err != nil {
			return err
		}
		b.Definition = cmp.Or(b.Definition, string(document.ToUTF8(source.Text)))
	}
	own := cmp.Or(b.Workflow, nameIn(b.Definition))
	b.Name = cmp.Or(b.Name, own)
	b.New = own == "" || b.Name != own
	return nil
}

// nameIn also finds the name in YAML that is broken further down.
func nameIn(definition string) string {
	root := document.Parse("", []byte(definition), finding.NewReport())
	for line := range strings.Lines(definition) {
		if root == nil && strings.HasPrefix(line, "name:") {
			root = document.Parse("", []byte(line), finding.NewReport())
		}
	}
	if name := root.Get("name"); name != nil && workflow.NamePattern.MatchString(name.Text) {
		return name.Text
	}
	return ""
}

func (b *Brief) refuseSecrets(ctx context.Context, service *runs.Service, order Order) error {
	screen, err := service.Screen(ctx, order.Workspace, order.ConfigPath)
	if err != nil {
		return err
	}
	refuse := func(field, text string, named func(string) []string) error {
		if err := screen.Refuse(field, text); err != nil || named(text) == nil {
			return err
		}
		return fault.New(fault.Validation, "secret_in_input", "%s holds what its name says is a credential; take it out, since tools get theirs from the workspace file", field)
	}
	err = cmp.Or(refuse("the description", b.Description, prompt.SecretsInProse), refuse("the definition", b.Definition, prompt.SecretsInDefinition),
		screen.Refuse("the name", b.Name), screen.Refuse("the model", b.Model))
	for i, turn := range b.History {
		err = cmp.Or(err, refuse(fmt.Sprintf("history[%d]", i), turn.Text, prompt.SecretsInProse))
	}
	return err
}

func (b *Brief) check(config *workspace.Config) error {
	refuse := func(format string, args ...any) error {
		return fault.New(fault.Validation, "invalid_request", format, args...)
	}
	model := cmp.Or(b.Model, config.Builder.Model)
	provider, _, named := workspace.SplitModel(model)
	own := document.Parse("", []byte(b.Definition), finding.NewReport())
	switch {
	case strings.TrimSpace(b.Description) == "":
		return refuse("the description is empty; say what the workflow should do")
	case b.Name != "" && !workflow.NamePattern.MatchString(b.Name):
		return refuse("a workflow cannot be called %q; use up to 64 letters, digits, -, _ and .", b.Name)
	case b.Version != 0 && b.Workflow == "":
		return refuse("a version needs its workflow")
	case len(b.Definition) > maxDefinition:
		return refuse("the definition has more than %d KiB, which is too much to revise; move a part into a subflow", maxDefinition>>10)
	case own.Get("nodes") == nil && cmp.Or(own.Get("type"), own.Get("model"), own.Get("agent_config"), own.Get("workflow")) != nil:
		return refuse("the builder revises workflows, and this is an agent file or a template")
	case model != "" && !named:
		return refuse("the model %q has no provider; write provider/model", model)
	case model != "" && config.Policy.Forbids(provider):
		return fault.New(fault.Permission, "denied_provider", "the workspace's policy forbids %s; choose a model of another provider", provider)
	}
	return nil
}
