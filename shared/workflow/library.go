package workflow

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
)

// maxMentioned bounds the text that mentions add to one node, which is more than most models take.
const maxMentioned = 1 << 20

const skillKind = "skill"

var (
	mention   = regexp.MustCompile(`^\s*(skill|file)s?\.([\w.-]+)\s*$`)
	entryName = regexp.MustCompile(`^[\w.-]{1,64}$`)
)

// library is an agent's skills and files, for its prompts to mention. A nil library is that of an agent that is missing.
type library struct {
	entries []*entry
	// mentioned is how many bytes have been handed out.
	mentioned int
}

type entry struct {
	kind, name, text string
	used             bool
}

// readLibrary reads skills and files, each a mapping from a name to a path.
func readLibrary(d document.Decoder, agent *document.Node) *library {
	shelf := &library{}
	for _, kind := range []string{skillKind, "file"} {
		listed := agent.Get(kind + "s")
		if listed == nil || listed.Kind == document.Null {
			continue
		}
		if listed.Kind != document.Map {
			d.Error(listed.At, "wrong_type", fmt.Sprintf("%ss is %s", kind, listed.Kind), "give each a name, as in {refunds: refunds.md}")
		}
		for _, field := range listed.Fields {
			if !entryName.MatchString(field.Key) {
				d.Error(field.At, "invalid_value", fmt.Sprintf("a %s cannot be called %q", kind, field.Key), "use up to 64 letters, digits, -, _ and .")
			}
			shelf.entries = append(shelf.entries, &entry{kind: kind, name: field.Key, text: readEntry(d, "the "+kind+" "+field.Key, field.Value)})
		}
	}
	return shelf
}

func readEntry(d document.Decoder, what string, name *document.Node) string {
	if !d.Expect(what, name, document.String) {
		return ""
	}
	_, text, err := d.Files.Text(name.Text)
	switch {
	case err != nil:
		d.Error(name.At, "missing_file", fmt.Sprintf("%s names the file %q: %v", what, name.Text, err), "put the file beside the agent, or below it")
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		d.Error(name.At, "encoding", fmt.Sprintf("%s is not text", name.Text), "save it as UTF-8; upload a PDF or an image, and name it under attachments")
	case len(text) > maxMentioned:
		d.Error(name.At, "too_large", fmt.Sprintf("%s has more than %d MiB", name.Text, maxMentioned>>20), "make it a dataset under knowledge")
	default:
		return strings.TrimRight(text, "\n")
	}
	return ""
}

// mentioning implements nodes.Mentioner.
type mentioning struct {
	document.Files
	shelf *library
}

// serving returns a decoder whose templates may mention the library.
func (l *library) serving(d document.Decoder) document.Decoder {
	d.Files = mentioning{d.Files, l}
	return d
}

func (m mentioning) Mention(report finding.Report, at finding.Position, inside string) (string, bool) {
	match := mention.FindStringSubmatch(inside)
	if match == nil || m.shelf == nil {
		return "", match != nil
	}
	kind, name := match[1], match[2]
	var known []string
	for _, each := range m.shelf.entries {
		if each.kind != kind {
			continue
		}
		if known = append(known, each.name); each.name != name {
			continue
		}
		if m.shelf.mentioned += len(each.text); m.shelf.mentioned > maxMentioned {
			report.Error(at, "too_large", fmt.Sprintf("the skills and files that are mentioned have more than %d MiB", maxMentioned>>20), "mention fewer")
			return "", true
		}
		each.used = true
		return each.text, true
	}
	fix := fmt.Sprintf("list it under %ss in the agent's file", kind)
	if len(known) > 0 {
		fix += ", or " + finding.Suggest(name, known)
	}
	report.Error(at, "unknown_mention", fmt.Sprintf("the agent has no %s %q", kind, name), fix)
	return "", true
}

// withSkills returns a system prompt that ends with the skills which no prompt has given a place.
func (l *library) withSkills(system nodes.Template) nodes.Template {
	for _, skill := range slices.DeleteFunc(slices.Clone(l.entries), func(each *entry) bool { return each.kind != skillKind || each.used }) {
		gap := map[bool]string{true: "\n\n"}[system.Template != nil]
		system.Template = system.Followed(fmt.Sprintf("%sYour skill %q:\n%s", gap, skill.name, skill.text))
	}
	return system
}
