package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/validate"
	"agentforge/shared/visible"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// reshaping are the settings on which a template's cases depend.
var reshaping = []string{"input_schema", "output_schema", "keywords", "conditions"}

func invalidChoice(format string, args ...any) error {
	return fault.New(fault.Validation, "invalid_param", format, args...)
}

// wrapper writes a workflow around a template's node. Its ids are those of the template when that runs alone, so the cases fit both.
type wrapper struct {
	*Package
	chosen Choices
	values *document.Node
	// hasSchema and exits are known once the workflow has been read without them.
	hasSchema bool
	exits     []string
}

// wrap gives a project such a workflow, in place of the template and the files that it names.
func (p *Package) wrap(project *Project, chosen Choices) (err error) {
	w := wrapper{Package: p, chosen: chosen}
	if w.values, err = p.values(chosen); err != nil {
		return err
	}
	pin := p.Pin()
	for name := range pin.Files {
		delete(project.Files, name)
	}
	if cases, has := project.Files[TestFile(p.Main())]; has {
		delete(project.Files, TestFile(p.Main()))
		project.Files[TestFile(workflowFile)] = cases
	}
	source := func() workflow.Source {
		project.Path, project.Files[workflowFile] = workflowFile, w.text()
		bundled := project.Files.Bundle(workflowFile)
		bundled.Templates = map[string]workflow.SavedTemplate{w.ref(): pin}
		return bundled
	}
	report := finding.NewReport()
	parsed := workflow.Parse(source(), report)
	if err := report.List().Err(); err != nil {
		return err
	}
	made := parsed.Node(p.Kind)
	if schema := textOf(nodes.IntakeOf(made.Spec).Schema); schema != nil {
		w.hasSchema, project.Files[schemaFile] = true, indented(schema)
	}
	w.exits = made.Exits()
	for _, param := range p.template.Params {
		if w.isChosen(param.Name) && slices.Contains(reshaping, param.Setting()) {
			project.Reshaped = append(project.Reshaped, param.Name)
		}
	}
	if project.Reshaped != nil {
		project.refit(made)
	}
	// What a workspace lacks is no error.
	_, findings := validate.Check(source(), &workspace.Config{})
	return findings.Err()
}

func (p *Package) values(chosen Choices) (*document.Node, error) {
	d := document.Decoder{Report: finding.NewReport()}
	var given *document.Node
	if len(chosen.Params) > 0 && string(chosen.Params) != "null" {
		given = document.ParseJSON("params", chosen.Params, d.Report)
	}
	values := p.template.Params.Values(d, given)
	var problems []string
	for _, f := range d.List() {
		problems = append(problems, f.Message)
	}
	for _, tool := range chosen.OptionalTools {
		if !slices.Contains(p.OptionalTools, tool) {
			problems = append(problems, fmt.Sprintf("%q is not among the optional tools of %s: %s", tool, p.Name, cmp.Or(strings.Join(p.OptionalTools, ", "), "it has none")))
		}
	}
	if chosen.Name != "" && !workflow.NamePattern.MatchString(chosen.Name) {
		problems = append(problems, fmt.Sprintf("a workflow cannot be called %q; use up to 64 letters, digits, -, _ and .", chosen.Name))
	}
	if problems != nil {
		return nil, invalidChoice("%s", strings.Join(problems, "\n"))
	}
	return values, nil
}

// ref has a range for a built-in template, of which a later release has only its own version.
func (w wrapper) ref() string {
	if w.BuiltIn {
		return w.Name + "@^" + w.Version
	}
	return w.Ref()
}

func (w wrapper) isChosen(param string) bool {
	return !slices.Equal(w.values.Get(param).JSON(), w.template.Params.Find(param).Default.JSON())
}

// text writes every value as JSON, which is YAML too and needs no further escaping.
func (w wrapper) text() string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(visible.Text(fmt.Sprintf(format, args...)) + "\n") }
	line("name: %s", jsonvalue.Quote(cmp.Or(w.chosen.Name, w.Name)))
	line("description: %s", jsonvalue.Quote(w.Description))
	line("defaults: {timeout_seconds: 120, on_fail: fail}")
	line("limits: {max_cost_usd: 1.00}")
	line("nodes:")
	line("  input: {type: input%s}", map[bool]string{true: ", schema: " + schemaFile}[w.hasSchema])
	line("  %s:", w.Kind)
	line("    template: %s", w.ref())
	if len(w.Params) > 0 {
		line("    params:")
	}
	for _, param := range w.Params {
		about := strings.Join(strings.Fields(cmp.Or(param.Description, param.Label)), " ")
		line("      %s%s: %s%s", commentUnless(w.isChosen(param.Name)), param.Name, w.values.Get(param.Name).JSON(), strings.TrimSuffix("  # "+about, "  # "))
	}
	if len(w.chosen.OptionalTools) > 0 {
		line("    optional_tools: %s", jsonvalue.Text(w.chosen.OptionalTools))
	} else if len(w.OptionalTools) > 0 {
		line("    # optional_tools: %s", jsonvalue.Text(w.OptionalTools))
	}
	isRouter := w.Kind == nodes.RouterType.Name
	line("  output: {type: output%s}", map[bool]string{true: `, mapping: "{{upstream.router.output}}"`}[isRouter])
	line("edges:")
	if !isRouter {
		line("  - input -> agent -> output")
		return out.String()
	}
	line("  - input -> router")
	for _, port := range w.exits {
		line("  - {from: router, port: %s, to: output}", jsonvalue.Quote(port))
	}
	return out.String()
}

func commentUnless(holds bool) string { return map[bool]string{false: "# "}[holds] }
