package document

import (
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/finding"
)

// Rewrite returns YAML that says what edited does, which is a changed Clone of the mapping in text. Only the entries
// that differ are written anew, so the others keep their comments and layout. Where that would not read back as
// edited, as when an anchor has changed under its aliases, all is written anew.
func Rewrite(text []byte, edited *Node) []byte {
	old := lines(slices.Collect(strings.Lines(strings.TrimSuffix(string(ToUTF8(text)), "\n") + "\n")))
	if before := readBack(edited.At.File, strings.Join(old, "")); before != nil {
		if patched, ok := old.patch(before, edited, 0, len(old)); ok && readBack("", patched).Equal(edited) {
			return []byte(patched)
		}
	}
	return []byte(writeBlock("", edited))
}

func readBack(name, text string) *Node {
	report := finding.NewReport()
	if root := Parse(name, []byte(text), report); !report.HasErrors() {
		return root
	}
	return nil
}

type lines []string

// entry is a field or an item. Line counts from 0.
type entry struct {
	lead  string
	line  int
	value *Node
}

func entriesOf(node *Node) (entries []entry) {
	for _, field := range node.Fields {
		entries = append(entries, entry{scalar(field.Key) + ":", field.At.Line - 1, field.Value})
	}
	for _, item := range node.Items {
		entries = append(entries, entry{"-", item.At.Line - 1, item})
	}
	return entries
}

// stemsFrom knows a field by its key, and an item by where it was read.
func (e entry) stemsFrom(old entry) bool {
	return e.lead == old.lead && (e.lead != "-" || e.value.At == old.value.At)
}

var (
	spaces       = regexp.MustCompile(`^ *`)
	spacesOrDash = regexp.MustCompile(`^ *(- +)?`)
)

// isBlock reports whether each of a node's entries starts a line of its own, between from and to.
func (l lines) isBlock(node *Node, from, to int) bool {
	for _, e := range entriesOf(node) {
		if e.line < from || e.line >= to || (node.Kind == List && !strings.HasPrefix(strings.TrimLeft(l[e.line], " "), "- ")) {
			return false
		}
		from = e.line + 1
	}
	return len(node.Items) > 0 || (len(node.Fields) > 0 && node.At == node.Fields[0].At)
}

// patch returns the lines between from and to, which hold before, changed to hold after.
func (l lines) patch(before, after *Node, from, to int) (string, bool) {
	old, wanted := entriesOf(before), entriesOf(after)
	if before.Kind != after.Kind || len(wanted) == 0 || !l.isBlock(before, from, to) {
		return "", false
	}
	// The first field of a list's item shares its line with the dash.
	opening := spacesOrDash.FindString(l[old[0].line])
	if before.Kind == List {
		opening = spaces.FindString(opening)
	}
	margin := strings.Repeat(" ", len(opening))
	var out strings.Builder
	addNew := func() {
		for ; len(wanted) > 0 && !slices.ContainsFunc(old, wanted[0].stemsFrom); wanted = wanted[1:] {
			out.WriteString(writeEntry(margin, wanted[0].lead, wanted[0].value))
		}
	}
	addNew()
	for i, was := range old {
		next := to
		if i+1 < len(old) {
			next = old[i+1].line
		}
		end := l.endOf(was.line, next, margin)
		if len(wanted) > 0 && wanted[0].stemsFrom(was) {
			out.WriteString(l.update(was, wanted[0].value, end, margin))
			wanted = wanted[1:]
		}
		addNew()
		out.WriteString(strings.Join(l[end:next], ""))
	}
	body := out.String()
	if opening != margin {
		body = opening + strings.TrimPrefix(strings.TrimPrefix(body, opening), margin)
	}
	return strings.Join(l[from:old[0].line], "") + body, true
}

// endOf leaves out the blank lines and the comments that stand before the next entry.
func (l lines) endOf(start, next int, margin string) int {
	for ; next > start+1; next-- {
		rest := strings.TrimSpace(l[next-1])
		if rest != "" && (rest[0] != '#' || len(spaces.FindString(l[next-1])) > len(margin)) {
			break
		}
	}
	return next
}

func (l lines) update(was entry, value *Node, end int, margin string) string {
	if was.value.Equal(value) {
		return strings.Join(l[was.line:end], "")
	}
	if was.lead == "-" || was.value.At.Line-1 > was.line {
		if patched, ok := l.patch(was.value, value, was.line, end); ok {
			return patched
		}
	}
	first, rest, _ := strings.Cut(writeEntry(margin, was.lead, value), "\n")
	return first + commentOf(l[was.line]) + "\n" + rest
}

// commentOf returns what ends a line and means nothing, with the spaces before it.
func commentOf(line string) string {
	line = strings.TrimSpace(line)
	whole := readBack("", line)
	for i := 1; whole != nil && i < len(line); i++ {
		if line[i-1:i+1] == " #" && whole.Equal(readBack("", line[:i])) {
			return line[len(strings.TrimRight(line[:i], " ")):]
		}
	}
	return ""
}
