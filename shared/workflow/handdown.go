package workflow

import (
	"agentforge/shared/document"
	"agentforge/shared/nodes"
)

// handDown gives a node the workflow's settings that it carries out. They become a part of
// what was written of it, so that a fork does it anew once they have changed.
func (w *Workflow) handDown(node *Node, wrappingFiles []*document.Node) {
	switch spec := node.Spec.(type) {
	case *nodes.Input:
		spec.Around = w.Wrapping
	case *nodes.Output:
		spec.Around = w.Wrapping
	default:
		if acting := nodes.ActingOf(spec); acting != nil && acting.Session == nil && w.Session != nil {
			acting.Session = w.Session
			node.inherit(w.Written, "session")
		}
		return
	}
	if node.Calls() != nodes.CallsNothing {
		node.inherit(w.Written, "guardrails", "middleware")
		node.written = append(node.written, wrappingFiles...)
	}
}

func (n *Node) inherit(from *document.Node, keys ...string) {
	for _, key := range keys {
		if value := from.Get(key); value != nil {
			n.written = append(n.written, value)
		}
	}
}
