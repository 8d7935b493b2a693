package templates

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/workflow"
)

// The files of a project, beside those of the template's own.
const (
	workflowFile = "workflow.yaml"
	schemaFile   = "input.schema.json"
	InputFile    = "input.json"
	ScriptFile   = "script.yaml"
	testSuffix   = ".test.yaml"
)

// Choices is what a template's user decides. A template that is a workflow takes none: it is copied as it is.
type Choices struct {
	Name          string          `json:"name,omitempty" maxLength:"64" doc:"The workflow's name; by default, the template's."`
	Params        json.RawMessage `json:"params,omitempty" doc:"An object, with values under the names of params."`
	OptionalTools []string        `json:"optional_tools,omitempty" maxItems:"100"`
}

// Project is a workflow that is ready to run, with its tests.
type Project struct {
	Template   string            `json:"template" doc:"NAME@VERSION."`
	Name       string            `json:"name" doc:"The workflow's name."`
	Path       string            `json:"path" doc:"The workflow's file."`
	Definition string            `json:"definition" doc:"The workflow's text."`
	Files      Files             `json:"files" doc:"All of the project: the workflow, what it names, its tests, input.json and script.yaml."`
	Scope      map[string]string `json:"scope,omitempty" doc:"Labels with which input.json can be run."`
	Context    json.RawMessage   `json:"context,omitempty" doc:"The context with which input.json can be run."`
	Warnings   []string          `json:"warnings,omitempty" doc:"What must be corrected before its first run."`
	Reshaped   []string          `json:"reshaped,omitempty" doc:"The params that change a schema or a route, so that the project has one made-up case in place of the template's."`
}

// Project makes a project of a package that was opened here.
func (p *Package) Project(chosen Choices) (*Project, error) {
	project := &Project{Template: p.Ref(), Path: p.Main(), Files: maps.Clone(p.Files)}
	delete(project.Files, workflow.TemplateFile)
	p.addExample(project)
	if p.Kind != WholeWorkflow {
		if err := p.wrap(project, chosen); err != nil {
			return nil, err
		}
	} else if params := string(chosen.Params); chosen.Name != "" || len(chosen.OptionalTools) > 0 || (params != "" && params != "{}" && params != "null") {
		return nil, invalidChoice("%s is a whole workflow, which takes no name, params or optional tools; edit your copy", p.Name)
	}
	project.Definition = project.Files[project.Path]
	if name := document.Parse(project.Path, []byte(project.Definition), finding.NewReport()).Get("name"); name != nil {
		project.Name = name.Text
	}
	return project, nil
}

// TestFile names the file that has the cases of a workflow or a template.
func TestFile(name string) string { return strings.TrimSuffix(name, path.Ext(name)) + testSuffix }

// addExample gives the project what its first run needs. What the package lacks is taken from its first case that is not meant to fail.
func (p *Package) addExample(project *Project) {
	empty := &document.Node{Kind: document.Map}
	example := empty
	cases := cmp.Or(p.document(TestFile(p.Main())).Get("cases"), empty).Fields
	if len(cases) > 0 {
		example = cases[max(slices.IndexFunc(cases, isMeantToSucceed), 0)].Value
	}
	if context := example.Get("context"); len(context.Keys()) > 0 {
		project.Context = context.JSON()
	}
	if _, has := project.Files[InputFile]; !has {
		project.Files[InputFile] = indented(cmp.Or(example.Get("input"), empty).JSON())
	}
	if _, has := project.Files[ScriptFile]; !has {
		script := &document.Node{Kind: document.Map}
		for _, field := range example.Fields {
			if field.Key == "models" || field.Key == "tools" {
				script.Fields = append(script.Fields, field)
			}
		}
		if named := example.Get("script"); named != nil {
			script = document.Overlay(p.document(path.Join(path.Dir(p.Main()), named.Text)), script)
		}
		project.Files[ScriptFile] = indented(script.JSON())
	}
	project.Scope = map[string]string{}
	for _, label := range cmp.Or(example.Get("scope"), empty).Fields {
		project.Scope[label.Key] = label.Value.Text
	}
}

func isMeantToSucceed(test document.Field) bool {
	expected := test.Value.Get("expect")
	status := expected.Get("status")
	return expected.Get("error") == nil && (status == nil || status.Text != "failed")
}

func indented(value json.RawMessage) string { return jsonvalue.Indented(value) + "\n" }
