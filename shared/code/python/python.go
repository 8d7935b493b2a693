// Package python lowers the Python that people write to Starlark. It works on
// tokens, so every line keeps its number and every string its value.
package python

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// UseLambda is the way out for whatever Starlark lacks.
const UseLambda = "for full Python, put the code in a Lambda of your own and write function: {lambda: NAME}"

// Refusal is something that cannot be lowered.
type Refusal struct {
	Line, Column int
	Problem, Fix string
}

// Starlark is a lowered source.
type Starlark struct {
	Text  string
	moves []move
}

// move says that the token at a column of a lowered line came from another.
type move struct{ line, column, from int }

// Column returns the column in the source of a position in Text.
func (s Starlark) Column(line, column int) int {
	for _, move := range slices.Backward(s.moves) {
		if move.line == line && move.column <= column {
			return move.from
		}
	}
	return column
}

type lowering struct {
	exports  func(module string) []string
	refusals []Refusal
	nesting  int
}

// Lower translates a source. exports returns the names in a module, or nil if it cannot be imported.
func Lower(source string, exports func(module string) []string) (Starlark, []Refusal) {
	l := &lowering{exports: exports}
	lines := l.scan(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\ufeff")))
	for _, line := range lines {
		l.line(line.tokens)
	}
	slices.SortStableFunc(l.refusals, func(a, b Refusal) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return render(lines), l.refusals
}

func (l *lowering) refuse(at *token, problem, fix string) {
	l.refusals = append(l.refusals, Refusal{at.line, at.column, problem, fix})
}

// lacks refuses a part of Python, and names what to write instead, if there is anything.
func (l *lowering) lacks(at *token, what, instead string) {
	if instead != "" {
		instead += ", or "
	}
	l.refuse(at, "code is Starlark, which has no "+what, instead+UseLambda)
}

// render writes each token on the line that it came from.
func render(lines []logicalLine) Starlark {
	var text strings.Builder
	var moves []move
	line, column := 1, 1
	write := func(part string) {
		text.WriteString(part)
		if breaks := strings.Count(part, "\n"); breaks > 0 {
			line, column = line+breaks, 1
		}
		column += utf8.RuneCountInString(part[strings.LastIndex(part, "\n")+1:])
	}
	for _, logical := range lines {
		lineBreak, space := "\n", logical.indent
		for _, each := range logical.tokens {
			if each.text == "" {
				continue
			}
			write(strings.Repeat(lineBreak, max(each.line-line, 0)) + space)
			moves = append(moves, move{line, column, each.column})
			write(each.text)
			lineBreak, space = "\\\n", " "
		}
		write("\n")
	}
	return Starlark{text.String(), moves}
}
