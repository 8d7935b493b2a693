package ways

import (
	"slices"

	"agentforge/shared/workflow"
)

// The names under which Needs lists the run's input and its context.
const (
	WholeInput   = "workflow.input"
	WholeContext = "context"
)

// WholeOutput is the name of a node's output.
func WholeOutput(id string) string { return "upstream." + id + ".output" }

// Needs says what an approval must show to clear a node: the values that the node names, and maybe what comes in.
// It names each value whole, since a field may be missing where the node allows for that.
func Needs(node *workflow.Node) (named []string, incoming bool) {
	node.Each(func(inner *workflow.Node) {
		for _, value := range readsOf(inner) {
			switch {
			case value.late:
			case value.root == ofContext:
				named = append(named, WholeContext)
			case inner != node:
			case value.root == ofInput:
				named = append(named, WholeInput)
			case value.root == ofNode:
				named = append(named, WholeOutput(value.node))
			}
		}
	})
	return slices.Compact(slices.Sorted(slices.Values(named))), readsIncoming(node)
}
