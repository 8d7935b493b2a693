package document

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"agentforge/shared/finding"
)

// maxDepth bounds nesting, and with it every recursion over a document.
const maxDepth = 100

// Parse reads a file as YAML 1.2 or JSON. It returns nil if nothing can be
// made of it; a node may come with errors, such as duplicate keys.
func Parse(name string, data []byte, report finding.Report) *Node {
	text, ok := readText(name, data, report)
	if !ok {
		return nil
	}
	if strings.EqualFold(path.Ext(name), ".json") || json.Valid([]byte(text)) {
		return parseJSON(name, text, report)
	}
	return parseYAML(name, text, report)
}

// ParseJSON is Parse for data that must be JSON, such as a run's input.
func ParseJSON(name string, data []byte, report finding.Report) *Node {
	text, ok := readText(name, data, report)
	if !ok {
		return nil
	}
	return parseJSON(name, text, report)
}

// keySet finds the repeated keys of one mapping.
type keySet map[string]finding.Position

func (s keySet) add(key string, at finding.Position, report finding.Report) bool {
	if first, seen := s[key]; seen {
		report.Error(at, "duplicate_key", fmt.Sprintf("duplicate key %q, first on line %d", key, first.Line),
			"remove or rename one of them")
		return false
	}
	s[key] = at
	return true
}

func reportTooDeep(at finding.Position, report finding.Report) {
	report.Error(at, "too_large", fmt.Sprintf("values are nested more than %d deep", maxDepth), "flatten them")
}
