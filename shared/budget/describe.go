package budget

import "agentforge/shared/document"

// Describe implements document.Described.
func (*Duration) Describe(*document.Describer) *document.Form {
	return document.Typed("string", "number").As("duration")
}
