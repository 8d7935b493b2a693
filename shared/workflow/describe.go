package workflow

import (
	"cmp"
	"regexp"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/nodes"
)

// Describe describes a workflow's file.
func Describe(d *document.Describer) *document.Form {
	byID := document.MapOf(d.Define(nodes.Definition, func() *document.Form {
		fromTemplate := describeTemplateNode(d)
		return nodes.DescribeTypes(d).Borrow(fromTemplate, "template").Unless("template", d.Define("template_node", func() *document.Form { return fromTemplate }))
	}))
	byID.KeyNames = new(document.Form).Matching(idPattern, "Start a node's id with a letter, and use up to 40 of A-Z, a-z, 0-9 and _.")
	chain := document.Typed("string").As("edge").Matching(regexp.MustCompile(`->`), "Write it as a -> b, a.port -> b or a -> [b, c] -> d.")
	return named(d.Fields(&Workflow{}, &outline{})).With("nodes", byID).With("edges", document.ListOf(document.Either(chain, d.Fields(&longEdge{}))))
}

func describeTemplateNode(d *document.Describer) *document.Form {
	job := nodes.AgentType.Describe(d).Without(ownedByAgents...)
	form := d.Fields(&choices{}).Needs("template").With("template", document.Text("template_name")).
		With("params", document.MapOf(document.Anything())).With("optional_tools", document.ListOf(document.Text("tool"))).
		With("type", document.Choice(slices.Concat(namesOf(nodes.AgentType), namesOf(nodes.RouterType))...).Means("That of the template, if it is given."))
	form.Keys = append(form.Keys, job.Keys...)
	return form.Means("A node that is made from a template.")
}

func namesOf(t *nodes.Type) []string { return append([]string{t.Name}, t.Aliases...) }

// DescribeTemplate describes a template's file.
func DescribeTemplate(d *document.Describer) *document.Form {
	agent := d.Fields(&nodes.AgentFile{}, &elsewhere{}).Borrow(nodes.AgentType.Describe(d), "prompt", "attachments", "input_schema", "output_schema", "timeout_seconds", "retry_policy", "retry_options", "permissions")
	router := nodes.RouterType.Describe(d)
	tools := new(nodes.ListedTool).Describe(d)
	for _, long := range tools.AnyOf[1:] {
		long.With("required", &document.Form{Types: []string{"boolean"}, Default: true, Description: "With false, a node has the tool only if it asks for it."})
	}
	agent.With("tools", document.ListOf(tools)).With("skills", filePaths()).With("files", filePaths())
	config := document.MapOf(document.Never()).With("type", document.Choice("agent", "llm", "router").Means("The type of node that it makes, by default agent."))
	for _, key := range slices.Concat(agentKeys, routerKeys) {
		if config.Keys.Get(key) == nil {
			config.With(key, cmp.Or(agent.Keys.Get(key), router.Keys.Get(key)))
		}
	}
	form := d.Fields(&Template{}).With("agent_config", config).Borrow(agent, looseKeys...)
	form.Keys.Get("name").Matching(TemplateName, "Use up to 64 small letters, digits, - and _.")
	form.Keys.Get("version").Matching(templateVersion, "Write it as 1.2.0, or 1.2.0-beta.1.")
	return form
}

func filePaths() *document.Form { return document.MapOf(document.Text("file")) }

// DescribeAgent describes an agent file. A key that is handed to a node has the form that it has there.
func DescribeAgent(d *document.Describer) *document.Form {
	input, agent, tool := nodes.InputType.Describe(d), nodes.AgentType.Describe(d), nodes.ToolType.Describe(d)
	cases := []*document.Form{
		d.Fields(&nodes.AgentFile{}, &Workflow{}, &elsewhere{}, &entrance{}, &contacts{}).Case(llmAgent, "Asks a model, which may call tools.").
			Borrow(agent, "attachments", "context", "contacts", "human_contacts").With("skills", filePaths()).With("files", filePaths()),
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
