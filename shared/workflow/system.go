package workflow

import (
	"strings"

	"agentforge/shared/nodes"
)

// IsSystem reports whether a workflow is AgentForge's own. NamePattern keeps such names from users.
func IsSystem(name string) bool { return strings.HasPrefix(name, "_") }

func (p parser) lookup(typeName string) *nodes.Type {
	if p.system && typeName == nodes.BuilderType.Name {
		return nodes.BuilderType
	}
	return nodes.Lookup(typeName)
}
