package workflow

import (
	"fmt"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
)

// Agent is a parsed agent file.
type Agent struct {
	*nodes.AgentFile
	// Written is the file, and then each that it names.
	Written []*document.Node
	Digest  string
}

// IsAgent reports whether a file describes an agent.
func IsAgent(name string, text []byte) bool {
	if len(text) > MaxBytes {
		return false
	}
	root := document.Parse(name, text, finding.NewReport())
	return root != nil && root.Kind == document.Map && !isWorkflow(root)
}

// isWorkflow also holds for a template, and for a workflow that has lost its nodes. Root may be nil.
func isWorkflow(root *document.Node) bool {
	return root.Get("nodes") != nil || root.Get("edges") != nil || root.Get("agent_config") != nil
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
	noted := &Node{written: []*document.Node{root}}
	agent, _ := readAgent(document.Decoder{Report: p.report, Files: noting{p.files, noted}}, root)
	return &Agent{AgentFile: agent, Written: noted.written, Digest: p.files.digest(root)}
}

// readAgent decodes an agent file. Its library has yet to serve the prompt of the node, if there is one.
func readAgent(d document.Decoder, root *document.Node) (*nodes.AgentFile, *library) {
	agent, shelf := &nodes.AgentFile{}, readLibrary(d, root)
	var shelved struct {
		Skills *document.Node `json:"skills"`
		Files  *document.Node `json:"files"`
	}
	shelf.serving(d).Fields("the agent", root, agent, &shelved)
	if name := root.Get("name"); name != nil && name.IsScalar() && !NamePattern.MatchString(agent.Name) {
		d.Error(name.At, "invalid_value", fmt.Sprintf("an agent cannot be called %q", agent.Name), "use up to 64 letters, digits, -, _ and .")
	}
	return agent, shelf
}
