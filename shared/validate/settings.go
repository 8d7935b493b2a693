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
		if spec, ok := node.Spec.(nodes.Checker); ok {
			spec.Check(nodes.Check{Report: c.report.For(node.ID), At: node.At, Catalogue: c.catalogue, Capped: c.Limits.MaxCost != nil})
		}
		if node.Type == nodes.InputType && node.InputSchema.Schema != nil {
			c.report.For(node.ID).Error(node.InputSchema.At, "unknown_key", "nothing comes into an input node", "rename input_schema to schema")
		}
	}
}

func (c checker) checkTimeout(node *workflow.Node) {
	settings := node.Defaults.Or(c.Defaults).Or(c.catalogue.Defaults)
	if node.Type.CallsOut && settings.TimeoutSeconds == nil {
		c.report.For(node.ID).Error(node.At, "missing_timeout", fmt.Sprintf("%s calls out and has no timeout_seconds", node.ID),
			"set it on the node, or for all nodes with defaults: {timeout_seconds: 60}")
	}
}

func (c checker) checkOnFail(node *workflow.Node) {
	report, wired := c.report.For(node.ID), node.Flow.Wired(nodes.PortError)
	switch {
	case node.OnFail == workspace.OnFailFallback && !slices.Contains(node.Spec.Ports(), nodes.PortError):
		report.Error(node.At, "invalid_value", fmt.Sprintf("%s has on_fail: fallback_branch, but its type has no error port", node.ID), "remove on_fail")
	case node.OnFail == workspace.OnFailFallback && !wired:
		report.Error(node.At, "unwired_port", fmt.Sprintf("%s has on_fail: fallback_branch, but no edge leaves its error port", node.ID),
			fmt.Sprintf("add %s.error -> ...", node.ID))
	case node.OnFail == workspace.OnFailFail && wired:
		report.Warn(node.At, "never_runs", fmt.Sprintf("%s has on_fail: fail, so the edge from its error port is never taken", node.ID),
			"remove one of the two")
	}
}
