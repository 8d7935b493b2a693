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
	Builder   string     `json:"builder"`
	Agents    []Entry    `json:"agents"`
	Workflows []Entry    `json:"workflows"`
	Templates []Template `json:"templates"`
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

// Template is an Entry called NAME@RANGE, from which a node can be made.
type Template struct {
	Entry
	Kind          string          `json:"kind"`
	Params        []string        `json:"params,omitempty"`
	OptionalTools []string        `json:"optional_tools,omitempty"`
	Input         json.RawMessage `json:"input,omitempty"`
	Output        json.RawMessage `json:"output,omitempty"`
}

// These bound what is said of tools and of templates beyond their names, since a workspace may have hundreds.
const toolBytes, templateBytes = 60_000, 30_000

// System returns the system prompt. Where the tools or the templates do not all fit, those that the request has a word of are described first.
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
	section("Templates", c.describeTemplates(strings.ToLower(request)))
	section("Policy", c.Rules)
	return out.String()
}

func (c Catalogue) describeTools(request string) []string {
	var all []listing
	for _, tool := range c.Tools {
		effect := "reads"
		if tool.Permission.Mutates() {
			effect = "writes"
		}
		all = append(all, listing{tool.Name, fmt.Sprintf("%s, %s", tool.Permission, effect), tool.about() + labelled("Arguments", tool.Schema)})
	}
	return fit(all, request, toolBytes)
}

func (c Catalogue) describeTemplates(request string) []string {
	var all []listing
	for _, t := range c.Templates {
		details := t.about() + "."
		if len(t.Params) > 0 {
			details += " Params: " + strings.Join(t.Params, "; ") + "."
		}
		if len(t.OptionalTools) > 0 {
			details += " Optional tools: " + strings.Join(t.OptionalTools, ", ") + "."
		}
		all = append(all, listing{t.Name, t.Kind, details + labelled("Input", t.Input) + labelled("Output", t.Output)})
	}
	return fit(all, request, templateBytes)
}

func labelled(label string, schema json.RawMessage) string {
	if schema == nil {
		return ""
	}
	return " " + label + ": " + jsonvalue.Text(schema)
}

// listing is a line of the prompt. Only its details can be left out.
type listing struct{ name, kind, details string }

// fit gives the room for details first to the listings that the request has most words of.
func fit(all []listing, request string, room int) (lines []string) {
	mentions := func(l listing) (count int) {
		name, _, _ := strings.Cut(strings.ToLower(l.name), "@")
		for _, word := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("._-", r) }) {
			if strings.Contains(request, word) {
				count++
			}
		}
		return count
	}
	for _, l := range slices.SortedStableFunc(slices.Values(all), func(a, b listing) int { return mentions(b) - mentions(a) }) {
		line := fmt.Sprintf("%s (%s)", l.name, l.kind)
		if len(l.details) <= room {
			line, room = line+l.details, room-len(l.details)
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
