package prompt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/workspace"
)

// Catalogue is what a workspace has. It holds no address, command or secret.
type Catalogue struct {
	Tools []Tool `json:"tools"`
	// Unreached are the servers that could not list their tools.
	Unreached []string `json:"unreached"`
	Models    []string `json:"models"`
	// Builder is the model that drafts, or "" if there is none.
	Builder   string  `json:"builder"`
	Agents    []Entry `json:"agents"`
	Workflows []Entry `json:"workflows"`
	// Rules word the workspace's policy.
	Rules []string `json:"rules"`
}

// Entry is something that a definition can name.
type Entry struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Tool is an Entry called server.tool.
type Tool struct {
	Entry
	Permission workspace.Permission `json:"permission"`
	Schema     json.RawMessage      `json:"schema,omitempty"`
}

// toolBytes bounds what is said of tools beyond their names and permissions, since some servers have hundreds.
const toolBytes = 60_000

// System returns the system prompt. Where the tools do not all fit, those that the request has a word of are described first.
func (c Catalogue) System(request string) string {
	var out strings.Builder
	section := func(title string, lines []string) {
		if len(lines) == 0 {
			lines = []string{"none"}
		}
		fmt.Fprintf(&out, "\n%s:\n- %s\n", title, strings.Join(lines, "\n- "))
	}
	out.WriteString(Format + "\n# The workspace\n")
	section("Tools", c.describeTools(strings.ToLower(request)))
	if len(c.Unreached) > 0 {
		section("Servers that may have further tools, which are taken to write", c.Unreached)
	}
	section("Models", c.Models)
	section("Agents of the roster", describe(c.Agents))
	section("Saved workflows", describe(c.Workflows))
	section("Policy", c.Rules)
	return out.String()
}

func (c Catalogue) describeTools(request string) (lines []string) {
	mentions := func(tool Tool) (count int) {
		for _, word := range strings.FieldsFunc(strings.ToLower(tool.Name), func(r rune) bool { return strings.ContainsRune("._-", r) }) {
			if strings.Contains(request, word) {
				count++
			}
		}
		return count
	}
	room := toolBytes
	for _, tool := range slices.SortedStableFunc(slices.Values(c.Tools), func(a, b Tool) int { return mentions(b) - mentions(a) }) {
		effect := "reads"
		if tool.Permission.Mutates() {
			effect = "writes"
		}
		line, details := fmt.Sprintf("%s (%s, %s)", tool.Name, tool.Permission, effect), tool.about()
		if tool.Schema != nil {
			details += " Arguments: " + jsonvalue.Text(tool.Schema)
		}
		if len(details) <= room {
			line, room = line+details, room-len(details)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func describe(entries []Entry) (lines []string) {
	for _, entry := range entries {
		lines = append(lines, entry.Name+entry.about())
	}
	return lines
}

func (e Entry) about() string {
	return strings.TrimSuffix(": "+jsonvalue.Shorten(strings.Join(strings.Fields(e.Description), " "), 400), ": ")
}

// Rules words a policy.
func Rules(policy workspace.Rules) (rules []string) {
	if len(policy.DeniedPermissions) > 0 {
		rules = append(rules, fmt.Sprintf("No node may use a tool with the permissions %v.", policy.DeniedPermissions))
	}
	if len(policy.Evidence) > 0 {
		rules = append(rules, fmt.Sprintf("Each path to an output that delivers needs, for each KIND of %v, a node that does that and says evidence: KIND.", policy.Evidence))
	}
	return rules
}
