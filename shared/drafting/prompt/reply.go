package prompt

import (
	"regexp"
	"strings"
)

// Reply is what a model has answered. Its Definition is "" if it gave none.
type Reply struct{ Message, Definition string }

var (
	fence    = regexp.MustCompile("^( {0,3})(`{3,})[ \t]*(\\w*)[ \t]*\n?$")
	hasNodes = regexp.MustCompile(`(?m)^nodes:|"nodes"\s*:`)
	startsUp = regexp.MustCompile(`(?m)^(?:name:|nodes:|\{|#)`)
)

// Read takes for the definition the last fenced block that has nodes, or else the last that is marked as YAML or JSON.
// A reply that has nodes and no fence is a definition from its first key on.
func Read(text string) Reply {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	// A reasoning model on a compatible server thinks aloud first, and may draft there.
	if _, answer, thought := strings.Cut(text, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		text = answer
	}
	prose, blocks := split(text)
	var definition string
	for _, each := range blocks {
		if marked := each.language == "yaml" || each.language == "yml" || each.language == "json"; hasNodes.MatchString(each.text) || (marked && !hasNodes.MatchString(definition)) {
			definition = each.text
		}
	}
	if start := startsUp.FindStringIndex(prose); definition == "" && start != nil && hasNodes.MatchString(prose) {
		prose, definition = prose[:start[0]], strings.TrimSpace(prose[start[0]:])+"\n"
	}
	return Reply{strings.TrimSpace(prose), definition}
}

type block struct{ language, text string }

// split closes a block only at a fence that is indented no further than its first, since a prompt inside may have fences too.
func split(text string) (prose string, blocks []block) {
	var open []string
	for line := range strings.Lines(text) {
		switch found := fence.FindStringSubmatch(line); {
		case open == nil && found == nil:
			prose += line
		case open == nil:
			open, blocks = found, append(blocks, block{language: strings.ToLower(found[3])})
		case found != nil && len(found[1]) <= len(open[1]) && len(found[2]) >= len(open[2]) && found[3] == "":
			open = nil
		default:
			blocks[len(blocks)-1].text += strings.TrimPrefix(line, open[1])
		}
	}
	return prose, blocks
}
