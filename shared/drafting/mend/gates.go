package mend

import (
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/audit"
	"agentforge/shared/audit/ways"
	"agentforge/shared/document"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// exposed is a node of the definition, with the privileges in it that nobody approves.
type exposed struct {
	*workflow.Node
	privileges []audit.Privilege
}

// gate has a person approve each privileged action. It tries the lightest means first, and asks the audit after each.
func (m *mender) gate(program *workflow.Program) {
	accepted := m.accepted(program)
	open := m.exposures(program, accepted)
	for _, means := range []func(exposed){m.approveCalls, m.widenApproval, m.addApproval} {
		before := len(m.changes)
		for _, node := range open {
			means(node)
		}
		if len(m.changes) > before {
			m.commit()
			if program = m.validate(); program == nil {
				return
			}
			open = m.exposures(program, accepted)
		}
	}
	for _, node := range open {
		fix := "write with a tool node of this workflow, or with a tool that an agent lists here"
		if nodes.IntakeOf(node.privileges[0].Node.Spec) != nil {
			fix = "a template's tool takes no approval here, so leave it out of optional_tools or do without the template; " + fix
		}
		m.report.For(node.ID).Error(node.At, "unapproved_action",
			fmt.Sprintf("%s can use %s on what no person has seen, and an approval before it does not help", node.ID, node.privileges[0].What), fix)
	}
}

// exposures leaves out the accepted nodes, unless they would block activation.
func (m *mender) exposures(program *workflow.Program, accepted map[string]bool) (open []exposed) {
	privileges, err := audit.Unapproved(program, m.Config)
	if err != nil {
		m.report.Error(program.At, "too_complex", err.Error()+" to check its writes", "have fewer branches run side by side")
		return nil
	}
	for _, node := range program.Nodes {
		found := exposed{Node: node}
		for _, privilege := range privileges {
			if lies(privilege.Node, node) && (privilege.Blocks || !accepted[node.ID]) {
				found.privileges = append(found.privileges, privilege)
			}
		}
		if found.privileges != nil {
			open = append(open, found)
		}
	}
	return open
}

func lies(inner, within *workflow.Node) (found bool) {
	within.Each(func(node *workflow.Node) { found = found || node == inner })
	return found
}

// accepted has the nodes that the user's own text left without an approval, where neither they nor what leads to them has changed.
// So a waiver, which goes by names, covers nothing that the model has made.
func (m *mender) accepted(program *workflow.Program) map[string]bool {
	accepted := map[string]bool{}
	own := m.ownProgram
	if own == nil || !untimedTriggers(m.root).Equal(untimedTriggers(m.own)) {
		return accepted
	}
	for _, node := range program.Nodes {
		accepted[node.ID] = !slices.ContainsFunc(program.Nodes, func(other *workflow.Node) bool {
			was := own.Node(other.ID)
			return (other == node || node.Flow.Follows(other.Flow)) && (was == nil || was.Fingerprint() != other.Fingerprint())
		})
	}
	return accepted
}

// untimedTriggers leaves out when schedules tick, which has no say in what a run is given.
func untimedTriggers(root *document.Node) *document.Node {
	triggers := root.Get("triggers").Clone()
	for _, trigger := range itemsOf(triggers) {
		trigger.Delete("every")
		trigger.Delete("cron")
	}
	return triggers
}

// approveCalls gives approval: true to the tools with which an agent, or a map's agent, can write.
func (m *mender) approveCalls(node exposed) {
	agent, settings := node.Node, m.root.Get("nodes").Get(node.ID)
	for agent.Type == nodes.MapType {
		agent, settings = agent.Body.Nodes[0], settings.Get("node")
	}
	written := itemsOf(settings.Get("tools"))
	for i, item := range written {
		if grant := grantOf(agent, item); grant.Approval.Always() || !node.writesWith(agent, grant) {
			continue
		}
		written[i] = longForm(item)
		if approval := written[i].Get("approval"); approval.Get("approvers") != nil {
			approval.Delete("when")
		} else {
			written[i].Set("approval", literal("true"))
		}
		m.changed("tool_approval_added", node.ID, "a person approves each call that %s makes of %s", node.ID, toolOf(written[i]))
	}
}

func (e exposed) writesWith(agent *workflow.Node, grant nodes.Grant) bool {
	callee := agent.Callee(grant.ToolRef)
	return slices.ContainsFunc(e.privileges, func(privilege audit.Privilege) bool {
		if callee != nil {
			return slices.ContainsFunc(callee.Nodes, func(inner *workflow.Node) bool { return lies(privilege.Node, inner) })
		}
		return privilege.Node == agent && slices.ContainsFunc(privilege.Tools, func(tool string) bool {
			return tool == grant.String() || (grant.Name == nodes.AllTools && strings.HasPrefix(tool, grant.Server+"."))
		})
	})
}

// widenApproval has the approval right before a node show what that reads, so that nobody is asked twice in a row.
func (m *mender) widenApproval(node exposed) {
	if len(node.Flow.In) != 1 || !slices.ContainsFunc(node.privileges, func(p audit.Privilege) bool { return p.Unseen }) {
		return
	}
	edge := node.Flow.In[0]
	gate := node.Workflow.Nodes[edge.From.Index]
	if spec, is := gate.Spec.(*nodes.Approval); !is || !ways.IsGate(spec, edge.Port) {
		return
	}
	settings := m.root.Get("nodes").Get(gate.ID)
	var shown, added []string
	for _, item := range itemsOf(settings.Get("display").Get("show")) {
		shown = append(shown, item.Text)
	}
	if shown == nil {
		shown = union([]string{ways.WholeInput}, comesInto(gate))
	}
	for _, value := range needs(node.Node) {
		if !slices.Contains(shown, value) && value != ways.WholeOutput(gate.ID) {
			added = append(added, value)
		}
	}
	if added != nil {
		settings.Set("display", literal(`{"show": %s}`, append(shown, added...)))
		m.changed("approval_widened", gate.ID, "%s also shows %s, which %s reads", gate.ID, strings.Join(added, " and "), node.ID)
	}
}

// addApproval leads every edge into a node through an approval.
func (m *mender) addApproval(node exposed) {
	what := node.privileges[0].What
	settings := literal(`{"type": "approval", "description": %s}`, fmt.Sprintf("Let %s use %s?", node.ID, what))
	if shown := needs(node.Node); shown != nil {
		settings.Set("display", literal(`{"show": %s}`, shown))
	}
	if node.Flow.JoinAll {
		settings.Set("join", text("all"))
		m.root.Get("nodes").Get(node.ID).Delete("join")
	}
	gate := m.add("approve_"+node.ID, node.ID, settings)
	end := m.ending("declined")
	for _, edge := range node.Flow.In {
		m.interpose(node.Workflow, edge, gate)
	}
	m.connect(gate+"."+nodes.PortRejected, end)
	m.changed("approval_added", gate, "put %s before %s, which uses %s; a rejection ends at %s", gate, node.ID, what, end)
}

// needs lists what a person must see of a node's work.
func needs(node *workflow.Node) []string {
	named, incoming := ways.Needs(node)
	if incoming {
		return union(named, comesInto(node))
	}
	return named
}

// comesInto names the outputs that can come into a node.
func comesInto(node *workflow.Node) (values []string) {
	w := node.Workflow
	passes := func(edge *graph.Edge) bool {
		return w.Nodes[edge.From.Index].Type.PassesThrough && edge.Port != nodes.PortError
	}
	through := graph.Upstream([]*graph.Node{node.Flow}, passes)
	for _, edge := range w.Graph.Edges {
		switch {
		case passes(edge) || !edge.To.Within(through):
		case w.Nodes[edge.From.Index].Type == nodes.InputType:
			values = append(values, ways.WholeInput)
		default:
			values = append(values, ways.WholeOutput(edge.From.ID))
		}
	}
	return values
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
