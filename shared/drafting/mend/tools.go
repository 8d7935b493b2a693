package mend

import (
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// grantOf returns what an entry of an agent's tools was read as.
func grantOf(agent *workflow.Node, entry *document.Node) nodes.Grant {
	for _, grant := range agent.Grants() {
		if grant.At == entry.At || (len(entry.Fields) == 1 && grant.At == entry.Fields[0].At) {
			return grant
		}
	}
	return nodes.Grant{}
}

// toolOf names the tool in an entry of an agent's tools, however that is written.
func toolOf(grant *document.Node) string {
	long := longForm(grant)
	if called := long.Get("workflow"); called != nil {
		return "workflow." + called.Text
	}
	return strings.TrimPrefix(textOf(long.Get("server"))+"."+textOf(long.Get("tool")), ".")
}

// longForm returns an entry of an agent's tools as a mapping that can take further keys.
func longForm(grant *document.Node) *document.Node {
	long := &document.Node{Kind: document.Map, At: grant.At}
	switch {
	case grant.Kind != document.Map:
		long.Set("tool", text(grant.Text))
	case len(grant.Fields) == 1 && strings.Contains(grant.Fields[0].Key, "."):
		long.Set("tool", text(grant.Fields[0].Key))
		long.Set("when", grant.Fields[0].Value)
	default:
		return grant
	}
	return long
}
