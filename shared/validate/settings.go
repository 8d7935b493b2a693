package validate

import (
	"fmt"
	"slices"

	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

func checkSettings(c checker) {
	for _, node := range c.typed() {
		c.checkTimeout(node)
		c.checkOnFail(node)
		node.CheckRetries(c.report.For(node.ID))
		check := nodes.Check{
			Report: c.report.For(node.ID), At: node.At, Name: node.Type.Name + " node " + node.ID,
			Catalogue: c.catalogue, Capped: c.capped || node.MaxCost != nil,
		}
		nodes.CheckContacts(check, node.Contacts())
		if spec, ok := node.Spec.(nodes.Checker); ok {
			spec.Check(check)
		}
		if node.Type == nodes.InputType && node.InputSchema.Schema != nil {
			c.report.For(node.ID).Error(node.InputSchema.At, "unknown_key", "nothing comes into an input node", "rename input_schema to schema")
		}
	}
}

func (c checker) checkTimeout(node *workflow.Node) {
	if node.Calls() != nodes.CallsNothing && node.Settings(c.catalogue.Defaults).TimeoutSeconds == nil {
		c.report.For(node.ID).Error(node.At, "missing_timeout", fmt.Sprintf("%s calls out and has no timeout_seconds", node.ID),
			"set it on the node, or for all nodes with defaults: {timeout_seconds: 60}")
	}
}

func (c checker) checkOnFail(node *workflow.Node) {
	report, port := c.report.For(node.ID), node.FailurePort()
	switch wired := node.Flow.Wired(port); {
	case node.MaxRetries != nil && node.OnFail != workspace.OnFailRetryUpstream:
		report.Error(node.At, "invalid_value", fmt.Sprintf("the max_retries of %s goes with on_fail: retry_upstream", node.ID),
			"set that, or to repeat the node's own calls write retry_policy: {max_retries: N}")
	case node.Flow.Alone || node.OnFail == "":
	case node.OnFail != workspace.OnFailFail && node.OnFail != workspace.OnFailEscalate && !slices.Contains(node.Spec.Ports(), port):
		report.Error(node.At, "invalid_value", fmt.Sprintf("%s has on_fail: %s, but its type has no error port", node.ID, node.OnFail), "remove on_fail")
	case node.OnFail == workspace.OnFailFallback && !wired:
		report.Error(node.At, "unwired_port", fmt.Sprintf("%s has on_fail: fallback_branch, but no edge leaves its %s port", node.ID, port),
			fmt.Sprintf("add %s.%s -> ...", node.ID, port))
	case node.OnFail == workspace.OnFailFail && wired:
		report.Warn(node.At, "never_runs", fmt.Sprintf("%s has on_fail: fail, so the edge from its %s port is never taken", node.ID, port),
			"remove one of the two")
	}
}
