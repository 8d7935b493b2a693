package mend

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"agentforge/shared/budget"
	"agentforge/shared/document"
	"agentforge/shared/nodes"
)

const byHand = "only you can change that, in the file"

// removeLoosenings takes out each setting that lowers a guard, unless the user's own text has it at that place.
func (m *mender) removeLoosenings() {
	around := func(id string, settings, own *document.Node) {
		m.remove(id, settings.Get("session"), own.Get("session"), "trust", "trusted")
		// A session's name shares the conversations of another workflow.
		m.remove(id, settings.Get("session"), own.Get("session"), "name", textOf(settings.Get("session").Get("name")))
		m.remove(id, settings.Get("policy"), own.Get("policy"), "require_frontier_approval", "false")
		m.remove(id, settings.Get("policy"), nil, "waivers", "")
	}
	around("", m.root, m.own)
	for _, trigger := range itemsOf(m.root.Get("triggers")) {
		if !holds(m.own.Get("triggers"), trigger) {
			m.remove("", trigger, nil, "trust", "trusted")
		}
	}
	eachNode(m.root, m.own, func(id string, settings, own *document.Node) {
		around(id, settings, own)
		m.remove(id, settings, own, "trust", "trusted")
		m.remove(id, settings, own, "on_timeout", "auto_approve")
		for _, action := range itemsOf(settings.Get("actions")) {
			if !holds(own.Get("actions"), action) {
				m.remove(id, action, nil, "approves", "true")
			}
		}
	})
}

func (m *mender) remove(id string, settings, own *document.Node, key, value string) {
	if found := settings.Get(key); found != nil && strings.EqualFold(found.Text, value) && !found.Equal(own.Get(key)) {
		settings.Delete(key)
		m.changed("setting_removed", id, "removed %s from %s, since it lowers a guard", strings.TrimSuffix(key+": "+value, ": "), cmp.Or(id, "the workflow"))
	}
}

// A guard is a setting that protects. Its function reports whether a value, which may be nil, still does all that the user's did.
type guard struct {
	key   string
	keeps func(now, own *document.Node) bool
}

var (
	same           = (*document.Node).Equal
	workflowGuards = []guard{{"policy", same}, {"guardrails", covers}, {"middleware", same}}
	limitGuards    = []guard{{budget.Cost, atMost}, {budget.Tokens, atMost}, {budget.AgentCalls, atMost}}
	nodeGuards     = append([]guard{{"approvers", same}, {"permissions", covers}, {budget.Cost, atMost}, {"once_per", same}}, workflowGuards...)
	toolGuards     = []guard{{"approval", asksAsOften}, {"fixed", covers}}
)

func atMost(now, own *document.Node) bool {
	value, err := strconv.ParseFloat(textOf(now), 64)
	limit, ownErr := strconv.ParseFloat(own.Text, 64)
	return ownErr != nil || (err == nil && value <= limit)
}

// covers allows for further keys and items.
func covers(now, own *document.Node) bool {
	if now == nil || own.IsScalar() {
		return now.Equal(own)
	}
	return !slices.ContainsFunc(own.Fields, func(field document.Field) bool { return !covers(now.Get(field.Key), field.Value) }) &&
		!slices.ContainsFunc(own.Items, func(item *document.Node) bool { return !holds(now, item) })
}

func asksAsOften(now, own *document.Node) bool {
	if own.Literal == "false" {
		return true
	}
	asks := now.IsTrue() || (now != nil && now.Kind == document.Map)
	return asks && (now.Get("when") == nil || now.Get("when").Equal(own.Get("when"))) &&
		(own.Get("approvers") == nil || now.Get("approvers").Equal(own.Get("approvers")))
}

// restoreGuards puts back what the user's own text had to protect it, where the model has dropped or weakened that.
func (m *mender) restoreGuards() {
	m.restore("", "the workflow", m.root, m.own, workflowGuards)
	limits := &document.Node{Kind: document.Map}
	if written := m.root.Get("limits"); written != nil && written.Kind == document.Map {
		limits = written
	}
	if m.restore("", "the limits", limits, m.own.Get("limits"), limitGuards) {
		m.root.Set("limits", limits)
	}
	eachNode(m.root, m.own, func(id string, settings, own *document.Node) {
		if sameType(settings, own) {
			m.restore(id, id, settings, own, nodeGuards)
			m.restoreTools(id, settings.Get("tools"), own.Get("tools"))
		}
	})
}

func (m *mender) restoreTools(id string, tools, own *document.Node) {
	for _, was := range itemsOf(own) {
		name, listed := toolOf(was), false
		for i, item := range itemsOf(tools) {
			if long := longForm(item); toolOf(item) == name {
				if listed = true; m.restore(id, name+" in "+id, long, was, toolGuards) {
					tools.Items[i] = long
				}
			}
		}
		// The terms of one tool also hold beside server.*, and the other way round.
		if !listed && guarded(was, toolGuards) != "" && slices.ContainsFunc(itemsOf(tools), func(item *document.Node) bool { return overlap(toolOf(item), name) }) {
			tools.Items = append(tools.Items, was.Clone())
			m.changed("setting_restored", id, "kept %s among the tools of %s, with its terms; %s", name, id, byHand)
		}
	}
}

func overlap(a, b string) bool {
	serverA, toolA, _ := strings.Cut(a, ".")
	serverB, toolB, _ := strings.Cut(b, ".")
	return serverA == serverB && (toolA == nodes.AllTools || toolB == nodes.AllTools)
}

func (m *mender) restore(id, owner string, settings, own *document.Node, guards []guard) (restored bool) {
	for _, g := range guards {
		if was := own.Get(g.key); was != nil && !g.keeps(settings.Get(g.key), was) {
			settings.Set(g.key, was.Clone())
			m.changed("setting_restored", id, "kept %s of %s as you had it; %s", g.key, owner, byHand)
			restored = true
		}
	}
	return restored
}

// sameType is false if either node is nil.
func sameType(a, b *document.Node) bool {
	others := typesOf(b)
	return slices.ContainsFunc(typesOf(a), func(t *nodes.Type) bool { return slices.Contains(others, t) })
}

// typesOf lists the types that a node can have. One with a template need not say.
func typesOf(settings *document.Node) []*nodes.Type {
	if settings == nil {
		return nil
	} else if settings.Get("template") != nil {
		return []*nodes.Type{nodes.AgentType, nodes.RouterType}
	}
	return []*nodes.Type{nodes.Lookup(textOf(settings.Get("type")))}
}

// guarded names one of the guards that the settings have, or is "".
func guarded(settings *document.Node, guards []guard) string {
	for _, g := range guards {
		if settings.Get(g.key) != nil {
			return g.key
		}
	}
	return ""
}
