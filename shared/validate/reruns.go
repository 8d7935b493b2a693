package validate

import (
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// checkReruns warns of a rerun_middleware that no node makes use of, of all those that it reaches.
func checkReruns(c checker) {
	used := map[finding.Position]bool{}
	c.Each(func(node *workflow.Node) {
		if policy := node.Settings(workspace.Defaults{}).RetryPolicy; policy.RerunsMiddleware() {
			acting := nodes.ActingOf(node.Spec)
			used[policy.At] = used[policy.At] || (acting != nil && acting.Middleware.Has(nodes.WayIn) && policy.Retries() > 0)
		}
	})
	for at, isUsed := range used {
		if !isUsed {
			c.report.Warn(at, "no_effect", "rerun_middleware has no effect: it needs an agent with a model, a before of its own and more than one attempt", "remove it")
		}
	}
}
