// Package templates keeps the template packages that are built in and those of each workspace, and makes projects of them.
package templates

import (
	"encoding/json"
	"time"

	"github.com/Masterminds/semver/v3"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/params"
	"agentforge/shared/workflow"
)

// Status is how far a version has come.
type Status string

// The statuses, in order. A version that fails its review is a draft again.
const (
	Draft       Status = "draft"
	Submitted   Status = "submitted"
	UnderReview Status = "under_review"
	Published   Status = "published"
	Deprecated  Status = "deprecated"
)

// Usable reports whether a workflow may name a version with the status. Such a version never changes.
func (s Status) Usable() bool { return s == Published || s == Deprecated }

// WholeWorkflow is the kind of a template that makes no node. The other kinds are node types.
const WholeWorkflow = "workflow"

// Release is one version of a template, as a gallery shows it.
type Release struct {
	Name        string    `json:"name"`
	Version     string    `json:"version"`
	Kind        string    `json:"kind" enum:"agent,router,workflow"`
	Description string    `json:"description"`
	Author      string    `json:"author"`
	License     string    `json:"license"`
	Category    string    `json:"category"`
	Tags        []string  `json:"tags"`
	Status      Status    `json:"status" enum:"draft,submitted,under_review,published,deprecated"`
	Deprecation string    `json:"deprecation,omitempty" doc:"Why it is deprecated."`
	BuiltIn     bool      `json:"built_in"`
	Digest      string    `json:"digest"`
	SavedBy     string    `json:"saved_by,omitempty"`
	SavedAt     time.Time `json:"saved_at,omitzero"`
}

// Ref is NAME@VERSION.
func (r Release) Ref() string { return r.Name + "@" + r.Version }

// Package is a version with all that it holds.
type Package struct {
	Release
	Params        []FormField     `json:"params"`
	OptionalTools []string        `json:"optional_tools"`
	InputSchema   json.RawMessage `json:"input_schema,omitempty"`
	OutputSchema  json.RawMessage `json:"output_schema,omitempty"`
	Review        *Review         `json:"review,omitempty" doc:"The report of its last review."`
	Files         Files           `json:"files"`

	template *workflow.Template
}

// FormField is a param, as a form asks for it.
type FormField struct {
	Name        string            `json:"name"`
	Path        string            `json:"path,omitempty"`
	Label       string            `json:"label,omitempty"`
	Description string            `json:"description,omitempty"`
	Type        string            `json:"type" enum:"string,text,number,integer,boolean,select,list,object"`
	Min         *float64          `json:"min,omitempty"`
	Max         *float64          `json:"max,omitempty"`
	Options     []json.RawMessage `json:"options,omitempty"`
	Schema      json.RawMessage   `json:"schema,omitempty"`
	Default     json.RawMessage   `json:"default"`
}

// Open reads a package as a draft. It checks no more than what the package says of itself; the rest is for its review.
func Open(files Files) (*Package, error) {
	if err := files.Check(); err != nil {
		return nil, err
	}
	text, has := files[workflow.TemplateFile]
	if !has {
		return nil, invalid("there is no %s among the files", workflow.TemplateFile)
	}
	report := finding.NewReport()
	t := workflow.ParseTemplate(workflow.Source{Name: workflow.TemplateFile, Text: []byte(text)}, report)
	if t == nil {
		return nil, report.List().Err()
	}
	if _, err := semver.StrictNewVersion(t.Version); err != nil {
		return nil, invalid("%q is not a semantic version: %v", t.Version, err)
	}
	p := &Package{Files: files, Params: []FormField{}, OptionalTools: append([]string{}, t.OptionalTools()...), template: t, Release: Release{
		Name: t.Name, Version: t.Version, Kind: WholeWorkflow, Description: t.Description, Author: t.Author, License: t.License,
		Category: t.Category, Tags: append([]string{}, t.Tags...), Status: Draft, Digest: "sha256:" + jsonvalue.Hash(files),
	}}
	if t.Type != nil {
		p.Kind = t.Type.Name
	} else if _, has := files[t.Workflow]; !has || t.Workflow == workflow.TemplateFile {
		return nil, invalid("%s names the workflow %q, which is not among the other files", workflow.TemplateFile, t.Workflow)
	}
	for _, param := range t.Params {
		p.Params = append(p.Params, formField(param))
	}
	return p, nil
}

func formField(p *params.Param) FormField {
	field := FormField{Name: p.Name, Path: p.Path, Label: p.Label, Description: p.Description, Type: p.Type, Min: p.Min, Max: p.Max, Default: p.Default.JSON()}
	for _, option := range p.Options {
		field.Options = append(field.Options, option.JSON())
	}
	if p.Schema != nil {
		field.Schema = p.Schema.JSON()
	}
	return field
}

// Main is the file that runs: the template, or its workflow. It is only known of a package that was opened here.
func (p *Package) Main() string {
	if p.Kind == WholeWorkflow {
		return p.template.Workflow
	}
	return workflow.TemplateFile
}

// withSchemas returns a copy that says what the template takes and gives, with its default params.
func (p Package) withSchemas() *Package {
	source, _ := workflow.PinTemplates(p.Files.Bundle(p.Main()), PinBuiltIn) // that fails only with a finding
	parsed := workflow.Parse(source, finding.NewReport())
	if parsed == nil {
		return &p
	}
	p.InputSchema = textOf(parsed.InputSchema())
	if made := parsed.Node(p.Kind); made != nil && p.Kind != WholeWorkflow {
		p.OutputSchema = textOf(nodes.Promised(made.Spec))
	}
	return &p
}

func textOf(schema nodes.Schema) json.RawMessage {
	if schema.Schema == nil {
		return nil
	}
	return schema.JSON
}

// Pin is what a workflow's version keeps of the package: its template, and the files which that names.
func (p *Package) Pin() workflow.SavedTemplate {
	source := p.Files.Bundle(workflow.TemplateFile)
	source.Name = p.Ref() + "/" + workflow.TemplateFile
	return workflow.SavedTemplate{Source: source, Deprecated: p.Deprecation}
}

// document reads one of the files, or returns nil.
func (p *Package) document(name string) *document.Node {
	return document.Parse(name, []byte(p.Files[name]), finding.NewReport())
}
