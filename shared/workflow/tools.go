package workflow

import "agentforge/shared/nodes"

// Tools lists the tools of servers that the node names.
func (n *Node) Tools() (tools []nodes.ToolRef) {
	if tool, is := n.Spec.(*nodes.Tool); is {
		tools = append(tools, tool.Tool)
	}
	for _, grant := range n.Grants() {
		if grant.Server != "" && !grant.IsWorkflow() {
			tools = append(tools, grant.ToolRef)
		}
	}
	return tools
}
