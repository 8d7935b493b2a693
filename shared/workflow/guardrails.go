package workflow

import (
	"slices"

	"agentforge/shared/nodes"
)

// guarded lists the nodes whose work a node's guardrails are around: itself if it is an agent, else all of its workflow's.
func (n *Node) guarded() (inside []*Node) {
	if nodes.ActingOf(n.Spec) != nil {
		return []*Node{n}
	}
	n.Workflow.Each(func(node *Node) { inside = append(inside, node) })
	return inside
}

// Judges says who gives the verdict of one of the node's guardrails. By default that follows from the first agent that it guards.
func (n *Node) Judges(rail nodes.Guardrail) nodes.Judges {
	inside := n.guarded()
	first := slices.IndexFunc(inside, func(node *Node) bool { return nodes.ActingOf(node.Spec) != nil })
	if first < 0 {
		first = slices.IndexFunc(inside, func(node *Node) bool { return nodes.AskingOf(node.Spec) != nil })
	}
	if first < 0 {
		return rail.Judges(nil)
	}
	return rail.Judges(nodes.AskingOf(inside[first].Spec))
}

// GuardedPrompts returns the system prompts of the agents that the node guards, without what is filled in.
func (n *Node) GuardedPrompts() (prompts []string) {
	for _, node := range n.guarded() {
		if acting := nodes.ActingOf(node.Spec); acting != nil && acting.SystemPrompt.Template != nil {
			prompts = append(prompts, acting.SystemPrompt.Fixed())
		}
	}
	return prompts
}
