package nodes

import (
	"maps"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/guardrail/detect"
	"agentforge/shared/workspace"
)

// This file says how the settings that decode themselves may be written.

// Describe implements document.Described.
func (*Template) Describe(*document.Describer) *document.Form { return document.Text("template") }

// Describe implements document.Described.
func (*Shown) Describe(*document.Describer) *document.Form { return document.Text("expression") }

// Describe implements document.Described.
func (*Condition) Describe(*document.Describer) *document.Form { return document.Text("condition") }

// Describe implements document.Described.
func (*Mapping) Describe(*document.Describer) *document.Form {
	return document.Anything().As("mapping")
}

// Describe implements document.Described.
func (*KeyPath) Describe(*document.Describer) *document.Form { return document.Text("path") }

// Describe implements document.Described.
func (*SessionKey) Describe(*document.Describer) *document.Form {
	return document.Typed("string").As("path")
}

// Describe implements document.Described.
func (*Pattern) Describe(*document.Describer) *document.Form { return document.Text("regex") }

// Describe implements document.Described.
func (*Dataset) Describe(*document.Describer) *document.Form { return document.Text("dataset") }

// Describe implements document.Described. It offers the usual keywords, and leaves the rest to the schema's own draft.
func (*Schema) Describe(d *document.Describer) *document.Form {
	const name = "json_schema"
	inPlace := d.Define(name, func() *document.Form {
		types := document.Typed("string", "array").Offering("object", "array", "string", "number", "integer", "boolean")
		return new(document.Form).
			With("type", types.Means("The value's type.")).
			With("description", document.Typed("string").Means("What the value means. Models read it too.")).
			With("properties", document.MapOf(document.Ref(name)).Means("The schema of each field.")).
			With("required", document.Typed("array").Means("The fields that must be there.")).
			With("items", document.Ref(name).Means("The schema of each item.")).
			With("enum", document.Typed("array").Means("The only values allowed.")).
			With("format", document.Typed("string").Offering("file").Means("With file, the text is the id of an uploaded file."))
	})
	return document.Either(&document.Form{Types: []string{"object"}, AllOf: []*document.Form{inPlace}}, document.Typed("string").As("file")).As("schema")
}

// Describe implements document.Described.
func (m *Model) Describe(d *document.Describer) *document.Form {
	return document.Either(document.Text("").Offering(workspace.PricedModels()...), d.Fields(m)).As("model")
}

// Describe implements document.Described.
func (*Effort) Describe(*document.Describer) *document.Form {
	return document.Either(document.Choice(efforts...), document.Typed("boolean"))
}

// Describe implements document.Described.
func (f *Function) Describe(d *document.Describer) *document.Form {
	return document.Either(document.Text(""), d.Fields(f)).As("code")
}

// Describe implements document.Described.
func (m *Middleware) Describe(d *document.Describer) *document.Form { return d.Of(&m.Function) }

// Describe implements document.Described.
func (r *ToolRef) Describe(d *document.Describer) *document.Form {
	return document.Either(document.Text(""), d.Fields(r)).As("tool")
}

// Describe implements document.Described.
func (g *Grant) Describe(d *document.Describer) *document.Form {
	conditional := document.MapOf(document.Never())
	conditional.FewestKeys = 1
	conditional.KeysByPattern = document.Forms{{Name: `\.`, Form: d.Of(&g.When).Means("The tool is hidden unless this holds.")}}
	return document.Either(document.Text(""), d.Fields(&g.ToolRef, &g.Terms), d.Fields(&g.WorkflowTool, &g.Terms).Needs("workflow"), conditional).As("tool")
}

// Describe implements document.Described.
func (t *ListedTool) Describe(d *document.Describer) *document.Form {
	form := t.Grant.Describe(d)
	for _, long := range form.AnyOf[1:] {
		long.With("enabled", &document.Form{Types: []string{"boolean"}, Default: true, Description: "With false, the tool is withheld, also from server.*."})
	}
	return form
}

// Describe implements document.Described.
func (a *ToolApproval) Describe(d *document.Describer) *document.Form {
	return document.Either(d.Of(&a.Needed), d.Fields(&approvalTerms{}).With("when", d.Of(&a.When)))
}

// Describe implements document.Described.
func (*Approvers) Describe(*document.Describer) *document.Form {
	return document.Either(document.ListOf(document.Text("")), document.Text(""))
}

// Describe implements document.Described.
func (c *Contact) Describe(d *document.Describer) *document.Form {
	return document.Either(document.Text(""), d.Fields(c))
}

// Describe implements document.Described.
func (s *Shared) Describe(d *document.Describer) *document.Form {
	return document.Either(d.Of(&s.Fields), document.Typed("object", "string").As("mapping"))
}

// Describe implements document.Described.
func (r *Reference) Describe(d *document.Describer) *document.Form {
	return document.Either(document.Text(""), d.Of(&r.Path)).As("reference")
}

// Describe implements document.Described.
func (*Environment) Describe(*document.Describer) *document.Form {
	form := document.MapOf(document.Text("secret"))
	form.KeyNames = new(document.Form).Matching(workspace.VariablePattern, "Use letters, digits and _.")
	return form
}

// Describe implements document.Described.
func (o *Outputs) Describe(d *document.Describer) *document.Form {
	named := d.Fields(&Declared{})
	named.Required = nil
	return document.Either(document.MapOf(document.Either(named.Keys.Get("type"), named)), d.Of(&o.Fields))
}

// Describe implements document.Described.
func (t *Trigger) Describe(d *document.Describer) *document.Form {
	return d.Switch("trigger", "What starts the runs.",
		d.Fields(t, &t.Delivered, &t.Webhook).Case(WebhookTrigger, "Starts a run for each signed post to /hooks/NAME."),
		d.Fields(t, &t.Delivered, &t.SQS).Case(SQSTrigger, "Starts a run for each message of a queue."),
		d.Fields(t, &t.Schedule).Case(ScheduleTrigger, "Starts runs at an interval, or by cron."))
}

var guardrailSummaries = map[string]string{
	GuardPII:        "Finds personal data.",
	GuardInjection:  "Finds the usual phrases that override instructions, or asks a judge.",
	GuardModeration: "Finds harmful content.",
	GuardLeakage:    "Finds words of the system prompt in the output.",
	GuardRegex:      "Finds matches of a pattern.",
	GuardCustom:     "Asks your own code.",
}

// Describe implements document.Described.
func (g *Guardrail) Describe(d *document.Describer) *document.Form {
	var cases []*document.Form
	for _, each := range d.Fields(g).Keys.Get("type").Enum {
		kind, _ := each.(string)
		form := d.Fields(g).Case(kind, guardrailSummaries[kind]).
			With("entities", document.ListOf(document.Choice(detect.Entities...))).
			With("categories", document.ListOf(document.Choice(ModerationCategories...)))
		for _, key := range slices.Sorted(maps.Keys(ownKeys)) {
			if !slices.Contains(ownKeys[key], kind) {
				form.Without(key)
			}
		}
		cases = append(cases, form.Needs(map[string][]string{GuardRegex: {"pattern"}, GuardCustom: {"function"}}[kind]...))
	}
	return d.Switch("guardrail", "What it looks for.", cases...)
}
