package nodes

import (
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/workspace"
)

// Approvers are who alone may answer a wait: people by their email address, and groups by name, or as group:NAME.
type Approvers []string

// UnmarshalNode reads one approver, or a list.
func (a *Approvers) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	const most, longest = 50, 254
	items := []*document.Node{node}
	if !node.IsScalar() {
		if !d.Expect(key, node, document.List) {
			return
		}
		items = node.Items
	}
	if len(items) == 0 {
		d.Error(node.At, "invalid_value", key+" names nobody", "list email addresses or groups, or remove the key to let every approver answer")
	} else if len(items) > most {
		d.Error(node.At, "too_large", fmt.Sprintf("there are more than %d %s", most, key), "name a group")
	}
	for _, item := range items {
		if !d.Expect("an approver", item, document.String) {
			continue
		}
		switch group, isGroup := strings.CutPrefix(item.Text, "group:"); {
		case strings.Contains(item.Text, "{{"):
			d.Error(item.At, "invalid_value", "an approver cannot be an expression, or a run's data could choose who approves it", "write an email address or a group")
		case group == "" || group != strings.TrimSpace(group) || len(group) > longest:
			d.Error(item.At, "invalid_value", "an approver is empty, too long, or has a space at one end", "write an email address or a group")
		case !isGroup && strings.Contains(item.Text, "@") && !workspace.ValidAddress(item.Text):
			d.Error(item.At, "invalid_value", fmt.Sprintf("%q is not an email address", item.Text), "write one bare address, or group:NAME for a group")
		case !slices.Contains(*a, item.Text):
			*a = append(*a, item.Text)
		}
	}
}
