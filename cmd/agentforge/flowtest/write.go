package flowtest

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/visible"
)

const (
	fileHead  = "cases:\n"
	indent    = "  "
	lineWidth = 120
)

// YAML is a test file that holds only this case.
func (r *Recording) YAML() string { return fileHead + r.entry(indent) }

func (r *Recording) entry(margin string) string {
	var out strings.Builder
	writeBlock(&out, margin, scalar(r.Name)+":", document.ParseJSON(r.Name, []byte(jsonvalue.Text(r.written)), finding.NewReport()))
	// What a terminal would act on is escaped. It can only lie within quotes.
	return visible.Text(out.String())
}

// AddTo appends the case to a test file, which it creates if need be. All that is there stays as it is.
func (r *Recording) AddTo(file string) error {
	before, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) || (err == nil && len(before) == 0) {
		return os.WriteFile(file, []byte(r.YAML()), 0o600)
	} else if err != nil {
		return err
	}
	old, margin := casesIn(file, before), indent
	if old.Get(r.Name) != nil {
		return fmt.Errorf("%s already has the case %q", file, r.Name)
	}
	if len(old.Keys()) > 0 {
		margin = strings.Repeat(" ", old.Fields[0].At.Column-1)
	}
	added := r.entry(margin)
	if before[len(before)-1] != '\n' {
		added = "\n" + added
	}
	after := casesIn(file, slices.Concat(before, []byte(added)))
	if old == nil || after.Get(r.Name) == nil || (len(old.Fields) > 0 && !slices.Equal(without(after, r.Name).JSON(), old.JSON())) {
		return fmt.Errorf("a case cannot be appended to %s, which must be valid and end with its cases in block style; leave out the path to print it", file)
	}
	out, err := os.OpenFile(file, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = out.WriteString(added)
	return errors.Join(err, out.Close())
}

func casesIn(file string, data []byte) *document.Node {
	report := finding.NewReport()
	if root := document.Parse(file, data, report); !report.HasErrors() {
		return root.Get("cases")
	}
	return nil
}

// writeBlock writes a value behind its key or dash: on that line if it fits, and else below.
func writeBlock(out *strings.Builder, margin, lead string, node *document.Node) {
	line := margin + lead + " " + flow(node)
	if len(line) <= lineWidth || len(node.Fields)+len(node.Items) == 0 {
		out.WriteString(line + "\n")
		return
	}
	var inner strings.Builder
	for _, field := range node.Fields {
		writeBlock(&inner, margin+indent, scalar(field.Key)+":", field.Value)
	}
	for _, item := range node.Items {
		writeBlock(&inner, margin+indent, "-", item)
	}
	if lead == "-" {
		out.WriteString(margin + "- " + strings.TrimPrefix(inner.String(), margin+indent))
	} else {
		out.WriteString(margin + lead + "\n" + inner.String())
	}
}

func flow(node *document.Node) string {
	var parts []string
	for _, field := range node.Fields {
		parts = append(parts, scalar(field.Key)+": "+flow(field.Value))
	}
	for _, item := range node.Items {
		parts = append(parts, flow(item))
	}
	switch node.Kind {
	case document.Map:
		return "{" + strings.Join(parts, ", ") + "}"
	case document.List:
		return "[" + strings.Join(parts, ", ") + "]"
	case document.String:
		return scalar(node.Text)
	default:
		return string(node.JSON())
	}
}

var plainText = regexp.MustCompile(`^[A-Za-z][\w./-]*( [\w./]+)*$`)

// scalar quotes a text unless YAML is sure to read it as that text.
func scalar(text string) string {
	if plainText.MatchString(text) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return text
	}
	return jsonvalue.Quote(text)
}
