package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/document"
)

// Permission is resource:action, or resource/action. A * stands for any text.
type Permission string

// UnmarshalNode implements document.Unmarshaler.
func (p *Permission) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if !d.Expect(key, node, document.String) {
		return
	}
	*p = Permission(node.Text)
	if resource, action := p.split(); resource == "" || action == "" || strings.ContainsAny(node.Text, " \t\n") {
		d.Error(node.At, "invalid_value", fmt.Sprintf("%q is not a permission", node.Text), "write resource:action, such as crm:read")
	}
}

// split returns its parts in lower case. The resource may hold further separators.
func (p Permission) split() (resource, action string) {
	text := strings.ToLower(string(p))
	if text == "*" {
		return text, text
	}
	at := strings.LastIndexAny(text, ":/")
	return text[:max(at, 0)], text[at+1:]
}

// IsUnbounded reports whether it allows everything.
func (p Permission) IsUnbounded() bool {
	resource, action := p.split()
	return strings.Trim(resource+action, "*:/") == ""
}

// Mutates reports whether it may change something. An action that we do not know to only read does.
func (p Permission) Mutates() bool {
	_, action := p.split()
	return !slices.Contains([]string{"read", "list", "get", "search", "view"}, action)
}

// Overlaps reports whether something may be covered by both.
func (p Permission) Overlaps(other Permission) bool {
	resource, action := p.split()
	otherResource, otherAction := other.split()
	return overlap(resource, otherResource) && overlap(action, otherAction)
}

func overlap(a, b string) bool {
	if !strings.Contains(a, "*") {
		a, b = b, a
	}
	if !strings.Contains(b, "*") {
		return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(a), `\*`, ".*") + "$").MatchString(b)
	}
	// Two patterns can take each other's middles, so only their ends can clash.
	startA, endA, startB, endB := a[:strings.Index(a, "*")], a[strings.LastIndex(a, "*")+1:], b[:strings.Index(b, "*")], b[strings.LastIndex(b, "*")+1:]
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}
