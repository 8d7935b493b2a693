package compiler

import (
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/graph"
	"agentforge/statemachines/asl"
	"agentforge/statemachines/task"
)

// slotsRoot is where the state keeps the nodes' slots.
const slotsRoot = "$.slots"

// slotMap says where in the state each slot lies, and writes the rules that read them.
type slotMap struct {
	paths map[*graph.Node]string
	// initial is the slots before any node has run. A Choice fails on a path
	// that is missing, so each slot that a guard reads is there from the start.
	initial map[string]any
}

func (m *slotMap) place(s *scope, path string, number func(*op) int) {
	m.object(path)
	for _, current := range s.ops {
		if current.node != nil {
			m.paths[current.node] = path + "." + task.SlotPrefix + current.node.ID
		}
		for i, branch := range current.branches {
			m.place(branch, parallelPath(path, number(current))+"."+branchKey(i), number)
		}
	}
}

func parallelPath(scopePath string, number int) string {
	return fmt.Sprintf("%s.p%d", scopePath, number)
}

func branchKey(index int) string { return fmt.Sprintf("b%d", index+1) }

// object returns the object at path in the initial slots, and makes it if need be.
func (m *slotMap) object(path string) map[string]any {
	object := m.initial
	for _, key := range strings.Split(strings.TrimPrefix(path, slotsRoot), ".")[1:] {
		inner, exists := object[key].(map[string]any)
		if !exists {
			inner = map[string]any{}
			object[key] = inner
		}
		object = inner
	}
	return object
}

// read returns the path of a field that a guard reads.
func (m *slotMap) read(node *graph.Node, field string) string {
	slot := m.object(m.paths[node])
	slot["port"], slot["visit"], slot["tick"] = "", 0, 0
	return m.paths[node] + "." + field
}

func (m *slotMap) taken(edge *graph.Edge) asl.Rule {
	return asl.Rule{Variable: m.read(edge.From, "port"), StringEquals: edge.Port}
}

// live needs no ticks for a target outside every loop, which has not run yet.
func (m *slotMap) live(edge *graph.Edge) asl.Rule {
	if !edge.To.InLoop() {
		return m.taken(edge)
	}
	return allOf(m.taken(edge), asl.Rule{Variable: m.read(edge.From, "tick"), NumericGreaterThanPath: m.read(edge.To, "tick")})
}

// joined is the rules for the edges that the node needs all of.
func (m *slotMap) joined(node *graph.Node) []asl.Rule {
	var rules []asl.Rule
	for _, edge := range node.Required() {
		if edge.EntersLoop() {
			rules = append(rules, m.taken(edge))
		} else {
			rules = append(rules, m.live(edge))
		}
	}
	return rules
}

// runs is graph.Slots.Runs as a rule.
func (m *slotMap) runs(node *graph.Node, known facts) asl.Rule {
	rules := m.joined(node)
	if !slices.ContainsFunc(node.Required(), func(e *graph.Edge) bool { return !e.EntersLoop() }) {
		var ways []asl.Rule
		for _, edge := range known.possible(node.In) {
			ways = append(ways, m.live(edge))
		}
		rules = append(rules, anyOf(ways...))
	}
	return allOf(rules...)
}

// repeats is graph.Slots.Repeats as a rule.
func (m *slotMap) repeats(loop *graph.Loop, known facts) asl.Rule {
	var rules []asl.Rule
	for _, edge := range known.possible(loop.Back) {
		rules = append(rules, allOf(append(m.joined(edge.To), m.live(edge))...))
	}
	return anyOf(rules...)
}

func allOf(rules ...asl.Rule) asl.Rule {
	if len(rules) == 1 {
		return rules[0]
	}
	return asl.Rule{And: rules}
}

func anyOf(rules ...asl.Rule) asl.Rule {
	if len(rules) == 1 {
		return rules[0]
	}
	return asl.Rule{Or: rules}
}
