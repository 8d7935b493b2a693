// Package fileschema makes a JSON Schema of each kind of file that people write, from the structs that it is decoded into.
package fileschema

import (
	"agentforge/shared/document"
	"agentforge/shared/script"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// Kind is a kind of file.
type Kind struct {
	Name     string
	Describe func(*document.Describer) *document.Form
}

// The kinds that a server takes.
var (
	Workflow    = Kind{"workflow", workflow.Describe}
	Agent       = Kind{"agent", workflow.DescribeAgent}
	Template    = Kind{"template", workflow.DescribeTemplate}
	Workspace   = Kind{"workspace", workspace.Describe}
	Environment = Kind{"environment", workspace.DescribeEnvironment}
	Script      = Kind{"script", func(d *document.Describer) *document.Form { return d.Fields(&script.Script{}).OrNull() }}

	Kinds = List{Workflow, Agent, Template, Workspace, Environment, Script}
)

// Schema makes the kind's schema, which refers to no other.
func (k Kind) Schema() *document.Form { return document.Describe("AgentForge "+k.Name, k.Describe) }

// List is some kinds.
type List []Kind

// Names lists their names.
func (l List) Names() (names []string) {
	for _, kind := range l {
		names = append(names, kind.Name)
	}
	return names
}

// Find returns the kind with a name.
func (l List) Find(name string) (Kind, bool) {
	for _, kind := range l {
		if kind.Name == name {
			return kind, true
		}
	}
	return Kind{}, false
}
