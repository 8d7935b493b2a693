package workflow

import (
	"regexp"

	"agentforge/shared/document"
	"agentforge/shared/nodes"
)

// Describe describes a workflow's file.
func Describe(d *document.Describer) *document.Form {
	byID := document.MapOf(d.Define(nodes.Definition, func() *document.Form { return nodes.DescribeTypes(d) }))
	byID.KeyNames = new(document.Form).Matching(idPattern, "Start a node's id with a letter, and use up to 40 of A-Z, a-z, 0-9 and _.")
	chain := document.Typed("string").As("edge").Matching(regexp.MustCompile(`->`), "Write it as a -> b, a.port -> b or a -> [b, c] -> d.")
	return named(d.Fields(&Workflow{}, &outline{})).With("nodes", byID).With("edges", document.ListOf(document.Either(chain, d.Fields(&longEdge{}))))
}

// DescribeAgent describes an agent file. A key that is handed to a node has the form that it has there.
func DescribeAgent(d *document.Describer) *document.Form {
	input, agent, tool := nodes.InputType.Describe(d), nodes.AgentType.Describe(d), nodes.ToolType.Describe(d)
	paths := func() *document.Form { return document.MapOf(document.Text("file")) }
	cases := []*document.Form{
		d.Fields(&nodes.AgentFile{}, &Workflow{}, &elsewhere{}, &entrance{}, &contacts{}).Case(llmAgent, "Asks a model, which may call tools.").
			Borrow(agent, "attachments", "context", "contacts", "human_contacts").With("skills", paths()).With("files", paths()),
		d.Fields(&toolSettings{}, &contacts{}, &Workflow{}, &header{}, &entrance{}).Case(toolAgent, "Calls one tool.").
			Borrow(tool, "input_mapping", "permissions", "contacts", "human_contacts").With("tool_name", d.Of(&nodes.ToolRef{})),
		d.Fields(&sequenceSettings{}, &Workflow{}, &header{}, &entrance{}).Case(sequentialAgent, "Runs other agents in order.").
			With("agents", document.ListOf(document.Text("workflow"))),
	}
	for _, form := range cases {
		named(form).Borrow(input, "trust").With("input_schema", d.Of(&nodes.Schema{})).With("output_schema", d.Of(&nodes.Schema{}))
		form.Keys.Get("timeout_seconds").Default, form.Keys.Get("on_fail").Default = *agentDefaults.TimeoutSeconds, agentDefaults.OnFail
	}
	form := d.Switch("agent", "What the agent does.", cases...)
	// The first case also applies where there is no type.
	form.Required, form.AllOf[0].If.Required = nil, nil
	form.AllOf[0].If.Keys.Get("type").OrNull()
	cases[0].Keys.Get("type").OrNull()
	form.Keys.Get("type").OrNull().Default = llmAgent
	return form
}

func named(form *document.Form) *document.Form {
	form.Keys.Get("name").Matching(NamePattern, "Use up to 64 letters, digits, -, _ and ., and start with a letter or a digit.")
	return form
}
