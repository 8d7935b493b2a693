package workflow

import (
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
)

// noting adds the files that a node names to what was written of it.
type noting struct {
	document.Files
	node *Node
}

func (n noting) Document(name string) (*document.Node, error) {
	root, err := n.Files.Document(name)
	if root != nil {
		n.node.written = append(n.node.written, root)
	}
	return root, err
}

func (n noting) Text(name string) (file, text string, err error) {
	file, text, err = n.Files.Text(name)
	n.node.written = append(n.node.written, &document.Node{Kind: document.String, At: finding.Position{File: file, Line: 1, Column: 1}, Text: text})
	return file, text, err
}

// Written returns the node's settings, and then each file that it names.
func (n *Node) Written() []*document.Node { return n.written }

// Fingerprint is the same for a node in two versions only if its settings, its files, what it runs and the edges into it are.
func (n *Node) Fingerprint() string {
	var edges []string
	for _, edge := range n.Flow.In {
		edges = append(edges, edge.From.ID+"."+edge.Port)
	}
	slices.Sort(edges)
	return jsonvalue.Hash([]any{n.Essence(), edges})
}

// Essence is a Fingerprint that leaves out the edges into the node.
func (n *Node) Essence() string {
	var parts []any
	for _, written := range n.written {
		parts = append(parts, written.Value())
	}
	if n.Implied {
		parts = append(parts, n.Spec)
	}
	for _, program := range n.Runs() {
		for _, inner := range program.Nodes {
			parts = append(parts, inner.ID, inner.Fingerprint())
		}
	}
	for _, callee := range n.Callees {
		parts = append(parts, callee.Name, callee.Description)
	}
	return jsonvalue.Hash(parts)
}
