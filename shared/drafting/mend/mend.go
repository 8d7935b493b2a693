// Package mend holds a definition that a model wrote to the builder's rules. It puts right what code
// can, and reports the rest as errors. It touches no network, store or clock.
package mend

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/validate"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// Job is a definition to mend. Its sources come with the workflows and agents that they name.
type Job struct {
	Reply workflow.Source
	// Own is the user's text that Reply revises, if any. Only that can lower a guard.
	Own *workflow.Source
	// Name is the workflow's. If it is "", the reply's is used, unless it is among Taken.
	Name   string
	Taken  []string
	Config *workspace.Config
}

// Edit is something that code has done to the model's definition.
type Edit struct {
	Kind    string `json:"kind" enum:"renamed,retry_added,approval_added,approval_widened,tool_approval_added,setting_removed,setting_restored"`
	Node    string `json:"node,omitempty"`
	Message string `json:"message"`
}

// Result is a mended definition. It may be saved only if it has no errors.
type Result struct {
	Name    string
	Source  workflow.Source
	Changes []Edit
	Errors  finding.List
}

type mender struct {
	Job
	source workflow.Source
	// root is what source says, with the edits that commit has yet to write. Own is nil without a text that can be read.
	root, own *document.Node
	// ownProgram is nil unless the user's text is valid.
	ownProgram *workflow.Program
	changes    []Edit
	report     finding.Report
}

// Mend applies the rules.
func Mend(job Job) Result {
	m := &mender{Job: job, source: job.Reply, report: finding.NewReport()}
	if job.Own != nil {
		m.own = document.Parse("own", job.Own.Text, finding.NewReport())
		m.ownProgram, _ = validate.Check(*job.Own, job.Config)
	}
	m.mend()
	return Result{m.Name, m.source, m.changes, errorsOf(m.report.List())}
}

func (m *mender) mend() {
	m.root = document.Parse(m.source.Name, m.source.Text, m.report).Clone()
	if m.report.HasErrors() {
		return
	}
	if nodes := m.root.Get("nodes"); nodes == nil || nodes.Kind != document.Map {
		m.report.Error(finding.Position{File: m.source.Name, Line: 1, Column: 1}, "not_a_workflow", "the definition has no nodes", "list them under nodes, each under its id")
		return
	}
	m.name()
	m.removeLoosenings()
	m.restoreGuards()
	m.commit()
	m.boundCycles()
	m.refuseSecrets()
	m.refuseLostGuards()
	m.refuseLostBindings()
	program := m.validate()
	if program != nil {
		m.refuseRaw(program)
		m.refuseDetours(program)
	}
	if !m.report.HasErrors() {
		m.gate(program)
	}
}

// commit writes the edits into the text.
func (m *mender) commit() {
	if !m.root.Equal(m.read()) {
		m.source.Text = document.Rewrite(m.source.Text, m.root)
	}
	m.source.Name = m.Name + ".yaml"
	m.root = m.read()
}

func (m *mender) read() *document.Node {
	return document.Parse(m.source.Name, m.source.Text, finding.NewReport()).Clone()
}

// validate returns nil if it has reported errors.
func (m *mender) validate() *workflow.Program {
	program, findings := validate.Check(m.source, m.Config)
	m.report.Add(errorsOf(findings)...)
	return program
}

func errorsOf(findings finding.List) finding.List {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
}

func (m *mender) changed(kind, node, format string, args ...any) {
	m.changes = append(m.changes, Edit{kind, node, fmt.Sprintf(format, args...)})
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// name keeps the model from adding a version to another workflow, and from coming under that one's waivers.
func (m *mender) name() {
	written := textOf(m.root.Get("name"))
	if m.Name == "" {
		wanted := cmp.Or(strings.Trim(notInName.ReplaceAllString(written, "-"), "-_."), "workflow")
		m.Name = unused(wanted, "-", 64, func(name string) bool { return slices.Contains(m.Taken, name) })
	}
	if m.root.Get("name") == nil {
		m.root.Fields = slices.Insert(m.root.Fields, 0, document.Field{Key: "name", Value: text(m.Name)})
	} else if written != m.Name {
		m.root.Set("name", text(m.Name))
		m.changed("renamed", "", "called the workflow %s, not %q", m.Name, jsonvalue.Shorten(written, 80))
	}
}

// unused numbers a name until it is free.
func unused(wanted, separator string, longest int, taken func(string) bool) string {
	for n, suffix := 2, ""; ; n++ {
		if name := wanted[:min(len(wanted), longest-len(suffix))] + suffix; !taken(name) {
			return name
		}
		suffix = fmt.Sprint(separator, n)
	}
}
