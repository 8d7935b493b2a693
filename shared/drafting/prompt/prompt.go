// Package prompt words what the builder's model is told, and reads its replies. It touches no network, store or clock.
package prompt

import (
	_ "embed"
	"fmt"
	"strings"

	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
)

// Format teaches the format of a workflow, and the builder's rules.
//
//go:embed format.md
var Format string

// ChatTurn is an earlier message of a chat.
type ChatTurn struct {
	Role string `json:"role" enum:"user,assistant"`
	Text string `json:"text" maxLength:"20000"`
}

// Request words what the user wants. Name and definition may be "".
func Request(history []ChatTurn, name, definition, description string) string {
	var out strings.Builder
	if len(history) > 0 {
		fmt.Fprintf(&out, "The chat so far:\n%s\n\n", jsonvalue.Text(history))
	}
	if definition != "" {
		fmt.Fprintf(&out, "The definition to revise:\n```yaml\n%s\n```\n\n", strings.TrimRight(definition, "\n"))
	}
	if name != "" {
		fmt.Fprintf(&out, "The workflow's name is %s.\n\n", name)
	}
	return out.String() + "The request:\n" + description
}

// Repair hands findings back. It quotes their lines, since mending may have moved those.
func Repair(file, definition string, findings finding.List) string {
	const most = 30
	lines := strings.Split(definition, "\n")
	out := []string{"That definition has these problems. Reply with all of it, corrected. If one cannot be put right, say why and give no definition."}
	for _, f := range findings[:min(len(findings), most)] {
		out = append(out, fmt.Sprintf("- %s [%s]", f.Message, f.Rule))
		if f.File == file && f.Line >= 1 && f.Line <= len(lines) {
			out = append(out, "  at: "+jsonvalue.Shorten(strings.TrimSpace(lines[f.Line-1]), 200))
		}
	}
	return strings.Join(out, "\n")
}
