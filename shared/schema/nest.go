package schema

import (
	"net/url"
	"slices"
	"strings"

	"agentforge/shared/document"
)

// rootKeywords belong at the root of a schema, where providers look for them.
var rootKeywords = []string{"$schema", "$id", "$defs", "definitions"}

// Nest changes inner, which was a schema of its own and now lies at steps in outer, so that its references
// point at what they did. Its root keywords move up to outer, unless that has the same.
func Nest(outer, inner *document.Node, steps ...string) {
	var moved []string
	inner.Fields = slices.DeleteFunc(inner.Fields, func(field document.Field) bool {
		if !slices.Contains(rootKeywords, field.Key) {
			return false
		}
		if outer.Get(field.Key) != nil {
			return field.Value.IsScalar() // an $id left here would change what each reference means
		}
		outer.Fields, moved = append(outer.Fields, field), append(moved, field.Key)
		return true
	})
	base := "#"
	for _, step := range steps {
		base += "/" + url.PathEscape(strings.NewReplacer("~", "~0", "/", "~1").Replace(step))
	}
	rebase(inner, base, moved)
	for _, key := range moved {
		rebase(outer.Get(key), base, moved)
	}
}

func rebase(node *document.Node, base string, moved []string) {
	for _, item := range node.Items {
		rebase(item, base, moved)
	}
	for _, field := range node.Fields {
		rebase(field.Value, base, moved)
		pointer, isLocal := strings.CutPrefix(field.Value.Text+"/", "#/")
		if first, _, _ := strings.Cut(pointer, "/"); field.Key == "$ref" && isLocal && !slices.Contains(moved, first) {
			field.Value.Text = base + field.Value.Text[len("#"):]
		}
	}
}
