package mend

import (
	"cmp"
	"fmt"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// refuseLostGuards catches what restoring cannot: a guarded node that is gone, perhaps only by name.
func (m *mender) refuseLostGuards() {
	eachNode(m.own, m.root, func(id string, own, now *document.Node) {
		key := guarded(own, nodeGuards)
		if slices.ContainsFunc(itemsOf(own.Get("tools")), func(tool *document.Node) bool { return tool.Get("approval").Get("approvers") != nil }) {
			key = "approvers"
		}
		if key != "" && !sameType(own, now) {
			m.report.For(id).Error(m.root.At, "guard_removed", fmt.Sprintf("the node %s has %s, and is gone", id, key),
				"keep it under that id; only a person can remove it")
		}
	})
}

// refuseLostBindings keeps an agent or a template whose guards lie in its own file, where nothing can be restored.
func (m *mender) refuseLostBindings() {
	if m.ownProgram == nil {
		return
	}
	for _, outer := range m.ownProgram.Nodes {
		node, own, now := outer, m.own.Get("nodes").Get(outer.ID), m.root.Get("nodes").Get(outer.ID)
		for ; node.Type == nodes.MapType; node = node.Body.Nodes[0] {
			own, now = own.Get("node"), now.Get("node")
		}
		changed := slices.ContainsFunc([]string{"template", "agent", "version"}, func(key string) bool { return !own.Get(key).Equal(now.Get(key)) })
		if key := boundGuard(node); key != "" && changed {
			m.report.For(outer.ID).Error(m.root.At, "guard_removed",
				fmt.Sprintf("the node %s had %s from %s, and no longer names that", outer.ID, key, textOf(cmp.Or(own.Get("template"), own.Get("agent")))),
				"keep it as it was, under that id; only a person can replace it")
		}
	}
}

// boundGuard names a guard that a node has from its agent or its template, or is "".
func boundGuard(node *workflow.Node) string {
	switch acting := nodes.ActingOf(node.Spec); {
	case acting == nil || acting.Bound == nil:
	case len(nodes.GuardrailsOf(node.Spec)) > 0:
		return "guardrails"
	case acting.Middleware.Function != nil:
		return "middleware"
	case len(acting.Bound.Permissions) > 0:
		return "permissions"
	case slices.ContainsFunc(acting.Tools, func(tool nodes.Grant) bool { return len(tool.Approval.Approvers) > 0 || tool.Fixed != nil }):
		return "a tool's approvers or fixed arguments"
	}
	return ""
}

// refuseRaw follows validation, since only a parsed template tells whether it escapes.
func (m *mender) refuseRaw(program *workflow.Program) {
	for _, node := range program.Nodes {
		settings, own := m.root.Get("nodes").Get(node.ID), m.own.Get("nodes").Get(node.ID)
		for ; node.Type == nodes.MapType; node = node.Body.Nodes[0] {
			settings, own = settings.Get("node"), own.Get("node")
		}
		var places []finding.Position
		if tool, is := node.Spec.(*nodes.Tool); is && !settings.Get("input_mapping").Equal(own.Get("input_mapping")) {
			places = tool.InputMapping.Raw()
		}
		for _, item := range itemsOf(settings.Get("tools")) {
			if !slices.ContainsFunc(itemsOf(own.Get("tools")), func(was *document.Node) bool { return item.Get("fixed").Equal(was.Get("fixed")) }) {
				places = append(places, grantOf(node, item).Fixed.Raw()...)
			}
		}
		for _, at := range places {
			m.report.For(node.ID).Error(at, "raw_value", "raw() puts a value into an argument of "+node.ID+" unescaped", "remove it; only a person can add it")
		}
	}
}

// refuseDetours keeps a write that only the user's approvers could allow behind them, whatever its node is called now.
func (m *mender) refuseDetours(program *workflow.Program) {
	if m.ownProgram == nil {
		return
	}
	for _, gate := range m.ownProgram.OfType(nodes.ApprovalType) {
		if spec, _ := gate.Spec.(*nodes.Approval); len(spec.Approvers) == 0 {
			continue
		}
		wereOpen, wereBehind := m.writesAround(m.ownProgram, gate.ID)
		open, _ := m.writesAround(program, gate.ID)
		for _, tool := range wereBehind {
			if slices.Contains(open, tool) && !slices.Contains(wereOpen, tool) {
				m.report.For(gate.ID).Error(program.At, "guard_removed", fmt.Sprintf("a way leads to %s round %s, whose approvers had to allow it", tool, gate.ID),
					"lead every way through it; only a person can change that")
			}
		}
	}
}

// writesAround divides the tools that write by whether a way reaches them without an approval's consent.
func (m *mender) writesAround(program *workflow.Program, gate string) (open, behind []string) {
	reached := graph.Downstream(program.OfType(nodes.InputType)[0].Flow, func(edge *graph.Edge) bool {
		return edge.From.ID != gate || edge.Port != nodes.PortApproved
	})
	for _, node := range program.Nodes {
		node.Each(func(inner *workflow.Node) {
			for _, tool := range inner.Tools() {
				switch writes := workspace.Permission(m.Config.Tool(tool.Server, tool.Name).Permission).Mutates(); {
				case writes && node.Flow.Within(reached):
					open = append(open, tool.String())
				case writes:
					behind = append(behind, tool.String())
				}
			}
		})
	}
	return open, behind
}
