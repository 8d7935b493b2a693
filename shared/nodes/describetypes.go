package nodes

import (
	"slices"

	"agentforge/shared/document"
)

// summaries says in one line what each type does, for editors and palettes.
var summaries = map[*Type]string{
	InputType:     "Where a run starts. Its output is the run's input.",
	OutputType:    "Gives the run its result.",
	TransformType: "Makes a new value from earlier ones, with a mapping or with code.",
	RetryType:     "Bounds a loop: it takes again up to max_retries times, and then exhausted.",
	RouterType:    "Chooses a branch, by conditions or by asking a model.",
	AgentType:     "Asks a model, which may call tools before it answers.",
	AgentLoopType: "Works towards a goal until it is done, or out of budget or turns.",
	ToolType:      "Calls one tool.",
	EvaluatorType: "Scores what comes in, by a schema, a judge or code, and passes or fails it.",
	ApprovalType:  "Waits for a person to approve, reject, edit or give input.",
	MapType:       "Runs one node for each item of a list.",
	SubflowType:   "Runs another workflow as a part of this run.",
}

// Definition is the name under which a workflow's schema has a node, to which a map refers.
const Definition = "node"

// DescribeTypes describes a node of any type.
func DescribeTypes(d *document.Describer) *document.Form {
	var cases []*document.Form
	for _, t := range Types {
		cases = append(cases, t.Describe(d))
	}
	form := d.Switch(Definition, "What the node does.", cases...)
	for _, key := range d.Fields(&Common{}).Keys {
		form.Common = append(form.Common, key.Name)
	}
	return form
}

// Describe describes a node of this type.
func (t *Type) Describe(d *document.Describer) *document.Form {
	spec := t.New()
	form := d.Fields(spec, &Common{}).Case(t.Name, summaries[t])
	form.Aliases, form.Ports = t.Aliases, append([]string{}, spec.Ports()...)
	switch spec := spec.(type) {
	case *Map:
		form.With("node", document.Ref(Definition))
	case *Router:
		spec.Mode = "parallel_fanout"
		form.When("routing_mode", document.Choice(spec.Mode), &document.Form{Ports: spec.Ports()})
		form.Ports = slices.Insert(form.Ports, 0, "conditions[].name")
	case *Approval:
		form.Ports = append(form.Ports, "actions[].value")
	case *Agent:
		form.Keys.Get("max_iterations").Default = spec.ToolTurns()
	case *AgentLoop:
		form.Keys.Get("max_iterations").Default = spec.Turns()
	}
	if ActingOf(spec) != nil {
		bound := &document.Form{}
		for _, key := range AgentKeys {
			if form.Keys.Get(key) != nil {
				bound.With(key, document.Never())
			}
		}
		form.When("agent", &document.Form{}, bound)
	}
	return form
}
