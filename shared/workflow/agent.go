package workflow

import (
	"fmt"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
)

// Agent is an agent file, parsed for the roster.
type Agent struct {
	*nodes.AgentFile
	// Written is the file, and then each that it names.
	Written []*document.Node
	Digest  string
}

// isWorkflow also holds for a template, and for a workflow that has lost its nodes. Root may be nil.
func isWorkflow(root *document.Node) bool {
	return root.Get("nodes") != nil || root.Get("edges") != nil || root.Get("agent_config") != nil
}

// isBindable reports whether a file that is an agent file is one with a model of its own. Root may be nil.
func isBindable(root *document.Node) bool {
	kind := typeOf(root)
	return !isWorkflow(root) && kind != toolAgent && kind != sequentialAgent
}

// ParseAgent reads as much of an agent file as it can, and reports the rest. It returns nil if nothing can be made of it.
func ParseAgent(source Source, report finding.Report) *Agent {
	return newParser(source, report).parseAgent(source.Name, source.Text)
}

func (p parser) parseAgent(name string, text []byte) *Agent {
	root := p.document("the agent", name, text)
	if root == nil {
		return nil
	}
	if isWorkflow(root) {
		p.report.Error(root.At, "not_an_agent", "this is a workflow, not an agent", "save it as a workflow")
		return nil
	}
	if !isBindable(root) {
		p.report.Error(root.Get("type").At, "not_an_agent", "the roster holds only agents of type llm", "save it as a workflow, with agentforge push")
		return nil
	}
	noted := &Node{}
	agent, _ := readBound(noted, p.report, root, p.files, &Workflow{})
	return &Agent{AgentFile: agent, Written: noted.written, Digest: p.files.digest(root)}
}

// readAgent decodes an agent file of type llm, and into alone what it says of a run of its own.
// Its library has yet to serve the prompt of the node, if there is one.
func readAgent(d document.Decoder, root *document.Node, alone *Workflow) (*nodes.AgentFile, *library) {
	agent, shelf := &nodes.AgentFile{}, readLibrary(d, root)
	shelf.serving(d).Fields("the agent", root, agent, alone, &elsewhere{}, &entrance{}, &contacts{})
	if name := root.Get("name"); name != nil && name.IsScalar() && !NamePattern.MatchString(agent.Name) {
		d.Error(name.At, "invalid_value", fmt.Sprintf("an agent cannot be called %q", agent.Name), "use up to 64 letters, digits, -, _ and .")
	}
	agent.Defaults = ownDefaults(d.Report, root, agent.Defaults, alone.Defaults)
	return agent, shelf
}

// elsewhere is the keys of an agent file of type llm that its library and its node read.
type elsewhere struct {
	Skills      *document.Node `json:"skills" doc:"Instructions for the system prompt: the path of each file, under its name."`
	Files       *document.Node `json:"files" doc:"Texts for prompts to mention as {{file.NAME}}: the path of each file, under its name."`
	Attachments *document.Node `json:"attachments"`
	Context     *document.Node `json:"context"`
}
