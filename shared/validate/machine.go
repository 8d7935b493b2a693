package validate

import (
	"cmp"
	"errors"
	"fmt"

	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/statemachines/compiler"
)

// checkMachine reports what only the compiler can tell.
func checkMachine(c checker, program *workflow.Program) {
	machine, err := compiler.Compile(program, compiler.Placeholder)
	if limit, exceeded := errors.AsType[*compiler.LimitError](err); exceeded {
		c.report.Error(cmp.Or(c.Limits.At, c.At), "too_large", limit.Problem, limit.Fix)
		return
	} else if err != nil {
		c.report.Error(c.At, "internal_error", "the workflow could not be compiled: "+err.Error(), "please report this")
		return
	}
	for _, node := range machine.NeverRun {
		if node.Flow.JoinAll {
			c.report.For(node.ID).Warn(node.At, "never_runs", node.ID+" has join: all, but the edges into it are never all live", "remove join: all")
		}
	}
	c.Each(func(node *workflow.Node) {
		if spec, ok := node.Spec.(*nodes.Map); ok && spec.MaxItems >= c.Limits.Steps() {
			c.report.For(node.ID).Warn(node.At, "step_limit",
				fmt.Sprintf("%s takes up to %d items, but each is a step, and a run stops after %d", node.ID, spec.MaxItems, c.Limits.Steps()),
				"raise limits.max_node_executions")
		}
	})
	if len(c.Nodes) > c.Limits.Steps() && c.Limits.MaxNodeExecutions == 0 {
		c.report.Warn(c.At, "step_limit", fmt.Sprintf("there are %d nodes, but a run stops after %d steps", len(c.Nodes), c.Limits.Steps()),
			"raise limits.max_node_executions")
	}
}
