package python

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

type kind int

const (
	name kind = iota
	number
	literal // a string
	symbol
)

// A token is rewritten in place, so it keeps its position in the source.
type token struct {
	kind kind
	// source is what the user wrote, and text what Starlark is given.
	source, text string
	line, column int
	// span is how many tokens further the bracket that closes this one is.
	span int
}

type tokens []*token

// logicalLine is a line with its continuations.
type logicalLine struct {
	indent string
	tokens tokens
}

var (
	blank    = regexp.MustCompile(`^(?:[ \t\f]+|#.*|\\\n)`)
	patterns = [...]*regexp.Regexp{
		name:    regexp.MustCompile(`^[\pL_][\pL\pN_]*`),
		number:  regexp.MustCompile(`^(?:0[xXoObB]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?)`),
		literal: regexp.MustCompile(`^(?is)(?:[rbfu]|[bf]r|r[bf])?(?:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')`),
		symbol:  regexp.MustCompile(`^(?:->|(?:\*\*|//|<<|>>|[-+*/%&|^<>=!:])=?|.)`),
	}
)

func (l *lowering) scan(source string) []logicalLine {
	var lines []logicalLine
	var current logicalLine
	var open []int
	line, column := 1, 1
	for source += "\n"; source != ""; {
		text := blank.FindString(source)
		switch {
		case text != "":
			if column == 1 && len(current.tokens) == 0 {
				current.indent = text
			}
		case source[0] == '\n':
			if text = "\n"; len(open) == 0 {
				if len(current.tokens) > 0 {
					lines = append(lines, current)
				}
				current = logicalLine{}
			}
		default:
			next := scanToken(source)
			text, next.line, next.column = next.source, line, column
			switch {
			case next.is("(", "[", "{"):
				open = append(open, len(current.tokens))
			case next.is(")", "]", "}") && len(open) > 0:
				last := open[len(open)-1]
				current.tokens[last].span, open = len(current.tokens)-last, open[:len(open)-1]
				if !slices.Contains([]string{"()", "[]", "{}"}, current.tokens[last].source+text) {
					l.refuse(next, text+" does not close "+current.tokens[last].source, "match the brackets")
					return nil
				}
			case next.is(`"`, "'"):
				l.refuse(next, "this string is never closed", "close it")
				return nil
			}
			current.tokens = append(current.tokens, next)
		}
		if source = source[len(text):]; strings.Contains(text, "\n") {
			line, column = line+strings.Count(text, "\n"), 1
		}
		column += utf8.RuneCountInString(text[strings.LastIndex(text, "\n")+1:])
	}
	if len(open) > 0 {
		l.refuse(current.tokens[open[len(open)-1]], "this bracket is never closed", "close it")
	} else if len(current.tokens) > 0 { // the source ends with a backslash
		lines = append(lines, current)
	}
	return lines
}

func scanToken(source string) *token {
	for _, kind := range []kind{literal, name, number} {
		if text := patterns[kind].FindString(source); text != "" {
			return &token{kind: kind, source: text, text: text}
		}
	}
	text := patterns[symbol].FindString(source)
	return &token{kind: symbol, source: text, text: text}
}

func (t *token) is(sources ...string) bool { return slices.Contains(sources, t.source) }

// at is an empty token past either end, which spares its callers a check.
func (ts tokens) at(i int) *token {
	if i < 0 || i >= len(ts) {
		return &token{kind: symbol}
	}
	return ts[i]
}

// find returns the index of the first of the given tokens outside any brackets, or len(ts).
func (ts tokens) find(sources ...string) int {
	for i := 0; i < len(ts); i += ts[i].span + 1 {
		if ts[i].is(sources...) {
			return i
		}
	}
	return len(ts)
}

func (ts tokens) has(sources ...string) bool { return ts.find(sources...) < len(ts) }

// split returns the parts between the separators outside any brackets, leaving out empty ones.
func (ts tokens) split(separator string) (parts []tokens) {
	for len(ts) > 0 {
		end := ts.find(separator)
		if end > 0 {
			parts = append(parts, ts[:end])
		}
		ts = ts[min(end+1, len(ts)):]
	}
	return parts
}

// inside returns what the bracket at i holds.
func (ts tokens) inside(i int) tokens { return ts[i+1 : i+ts[i].span] }

// replace puts text in the place of all the tokens.
func (ts tokens) replace(text string) {
	for _, each := range ts {
		each.text, text = text, ""
	}
}

func (ts tokens) wrap(before, after string) {
	ts[0].text = before + ts[0].text
	ts[len(ts)-1].text += after
}
