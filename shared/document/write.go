package document

import (
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/jsonvalue"
)

const (
	indent    = "  "
	lineWidth = 120
)

// YAML writes the field as lines that start with the margin.
func (f Field) YAML(margin string) string { return writeEntry(margin, scalar(f.Key)+":", f.Value) }

// writeEntry writes a value behind its key or dash: on that line if it fits, and else below.
func writeEntry(margin, lead string, node *Node) string {
	line := margin + lead + " " + flow(node)
	if len(line) <= lineWidth || len(node.Fields)+len(node.Items) == 0 {
		return line + "\n"
	}
	inner := writeBlock(margin+indent, node)
	if lead == "-" {
		return margin + "- " + strings.TrimPrefix(inner, margin+indent)
	}
	return margin + lead + "\n" + inner
}

func writeBlock(margin string, node *Node) string {
	var out strings.Builder
	for _, field := range node.Fields {
		out.WriteString(field.YAML(margin))
	}
	for _, item := range node.Items {
		out.WriteString(writeEntry(margin, "-", item))
	}
	return out.String()
}

func flow(node *Node) string {
	var parts []string
	for _, field := range node.Fields {
		parts = append(parts, scalar(field.Key)+": "+flow(field.Value))
	}
	for _, item := range node.Items {
		parts = append(parts, flow(item))
	}
	switch node.Kind {
	case Map:
		return "{" + strings.Join(parts, ", ") + "}"
	case List:
		return "[" + strings.Join(parts, ", ") + "]"
	case String:
		return scalar(node.Text)
	default:
		return string(node.JSON())
	}
}

var plainText = regexp.MustCompile(`^[A-Za-z][\w./-]*( ([\w./]+|->))*$`)

// scalar quotes a text unless YAML is sure to read it as that text.
func scalar(text string) string {
	if plainText.MatchString(text) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return text
	}
	return jsonvalue.Quote(text)
}
