package python

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var escape = regexp.MustCompile(`(?s)\\(?:x[[:xdigit:]]{2}|.)`)

// literal respells a string where Starlark would read it otherwise, so that it has Python's value.
func (l *lowering) literal(t *token) {
	start := strings.IndexAny(t.source, `"'`)
	prefix, quoted := strings.ToLower(t.source[:start]), t.source[start:]
	arguments := ""
	if strings.Contains(prefix, "f") {
		quoted, arguments = l.fields(t, quoted)
	}
	if strings.Contains(prefix, "r") {
		quoted = "r" + quoted
	} else if prefix != "b" {
		quoted = escape.ReplaceAllStringFunc(quoted, respell)
	}
	if prefix == "b" {
		quoted = "b" + quoted
	} else if strings.Contains(prefix, "b") {
		l.lacks(t, "raw bytes", "use a string")
	}
	t.text = quoted + arguments
}

func respell(escape string) string {
	switch {
	case escape[1] == 'x' && len(escape) > 2:
		return `\u00` + escape[2:]
	case strings.Contains("\n\\'\"abfnrtvxuUN01234567", escape[1:]):
		return escape
	}
	return `\` + escape // Python keeps the backslash of "\d"
}

// fields turns an f-string into a template and a call of its format method.
func (l *lowering) fields(t *token, quoted string) (template, call string) {
	var text strings.Builder
	var arguments []string
	for {
		brace := strings.IndexByte(quoted, '{')
		if brace < 0 {
			return text.String() + quoted, ".format(" + strings.Join(arguments, ", ") + ")"
		}
		text.WriteString(quoted[:brace+1])
		if quoted = quoted[brace+1:]; strings.HasPrefix(quoted, "{") {
			text.WriteByte('{')
			quoted = quoted[1:]
			continue
		}
		argument, rest, ok := l.field(t, quoted)
		if !ok {
			l.lacks(t, "f-string of this form", "keep to {value}, {value!r} and {value:.2f}, with another kind of quotes inside")
			return `""`, ""
		}
		arguments, quoted = append(arguments, argument), rest
	}
}

var fieldEnd = regexp.MustCompile(`^(!r|!s)?(?::([^{}\\\n]*))?}`)

// field reads what follows a field's opening brace. The rest starts at the closing one.
func (l *lowering) field(t *token, text string) (argument, rest string, ok bool) {
	end := expressionLength(text)
	suffix := fieldEnd.FindStringSubmatch(text[end:])
	inner := &lowering{nesting: l.nesting}
	lines := inner.scan(strings.TrimSpace(text[:end]))
	if suffix == nil || len(lines) != 1 || lines[0].tokens.has("=") {
		return "", "", false
	}
	inner.expression(lines[0].tokens)
	for _, refusal := range inner.refusals {
		l.refuse(t, refusal.Problem, refusal.Fix)
	}
	value := strings.TrimSpace(render(lines).Text)
	return fmt.Sprintf("__field__((%s), %q, %s)", value, suffix[1], strconv.Quote(suffix[2])), text[end+len(suffix[0])-1:], true
}

func expressionLength(text string) (length int) {
	for depth := 0; length < len(text); {
		if text[length] == '\n' {
			length++
			continue
		}
		next := scanToken(text[length:])
		switch {
		case depth == 0 && next.is("}", "!", ":", ":="):
			return length
		case next.is("(", "[", "{"):
			depth++
		case next.is(")", "]", "}"):
			depth--
		}
		length += len(next.source)
	}
	return length
}
