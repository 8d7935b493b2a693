package mend

import (
	"fmt"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
)

func text(value string) *document.Node { return &document.Node{Kind: document.String, Text: value} }

// literal reads JSON of ours, in which each %s is a value.
func literal(format string, values ...any) *document.Node {
	encoded := make([]any, len(values))
	for i, value := range values {
		encoded[i] = jsonOf(value)
	}
	return document.ParseJSON("", fmt.Appendf(nil, format, encoded...), finding.NewReport())
}

func jsonOf(value any) []byte {
	data, _ := jsonvalue.Encode(value) // texts, numbers and lists of them
	return data
}

// textOf and itemsOf take nil.
func textOf(node *document.Node) string {
	if node == nil {
		return ""
	}
	return node.Text
}

func itemsOf(node *document.Node) []*document.Node {
	if node == nil {
		return nil
	}
	return node.Items
}

func holds(list, item *document.Node) bool { return slices.ContainsFunc(itemsOf(list), item.Equal) }

// eachNode visits the settings of each node, and of what a map runs, with those at the same place in other. That may have none.
func eachNode(root, other *document.Node, visit func(id string, settings, counterpart *document.Node)) {
	for _, id := range root.Get("nodes").Keys() {
		settings, counterpart := root.Get("nodes").Get(id), other.Get("nodes").Get(id)
		for ; settings != nil && settings.Kind == document.Map; settings, counterpart = settings.Get("node"), counterpart.Get("node") {
			visit(id, settings, counterpart)
		}
	}
}

// add adds a node with a free id, ahead of the node called before, or last.
func (m *mender) add(wanted, before string, settings *document.Node) string {
	nodes := m.root.Get("nodes")
	id := unused(wanted, "_", 40, func(id string) bool { return nodes.Get(id) != nil })
	at := slices.Index(nodes.Keys(), before)
	if at < 0 {
		at = len(nodes.Fields)
	}
	nodes.Fields = slices.Insert(nodes.Fields, at, document.Field{Key: id, Value: settings})
	return id
}

// ending returns an output that delivers nothing and says why.
func (m *mender) ending(status string) string {
	settings := literal(`{"type": "output", "delivers": false, "mapping": {"status": %s}}`, status)
	for _, field := range m.root.Get("nodes").Fields {
		if field.Value.Equal(settings) {
			return field.Key
		}
	}
	return m.add(status, "", settings)
}
