package escape

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	// The shell evaluates what stands in these again, or ends them by rules that quoting does not reach.
	unsafeConstruct = regexp.MustCompile("^(?:`|<<|\\$\\(\\(|\\(\\(|\\$\\[|\\$'|\\$\\{)")
	simpleVariable  = regexp.MustCompile(`^\$\{\w+\}`)
	caseWord        = regexp.MustCompile(`^case\s`)
)

// shellAt reads a POSIX shell command so far to learn which quotes are open.
func shellAt(before string) (Func, error) {
	open := []byte{'('} // innermost last; ( is code, at the top or in a substitution
	for i := 0; i < len(before); i++ {
		rest, inside := before[i:], open[len(open)-1]
		startsWord := i == 0 || strings.ContainsRune(" \t\n;&|()<>", rune(before[i-1]))
		switch {
		case inside == '\'' || inside == '#':
			if (inside == '\'' && rest[0] == '\'') || (inside == '#' && rest[0] == '\n') {
				open = open[:len(open)-1]
			}
		case rest == `\` || rest == "$":
			return nil, fmt.Errorf("a value cannot follow %s in a shell command", rest)
		case rest[0] == '\\':
			i++
		case simpleVariable.MatchString(rest):
			i += len(simpleVariable.FindString(rest)) - 1
		case unsafeConstruct.MatchString(rest) && (inside == '(' || rest[0] == '`' || (rest[0] == '$' && rest[1] != '\'')):
			return nil, fmt.Errorf("a value cannot be quoted reliably after %s in a shell command", unsafeConstruct.FindString(rest))
		case strings.HasPrefix(rest, "$("):
			open = append(open, '(')
			i++
		case inside == '"':
			if rest[0] == '"' {
				open = open[:len(open)-1]
			}
		case rest[0] == '\'' || rest[0] == '"' || rest[0] == '(' || (rest[0] == '#' && startsWord):
			open = append(open, rest[0])
		case len(open) > 1 && startsWord && caseWord.MatchString(rest):
			return nil, errors.New("a value cannot be quoted reliably after a case in parentheses")
		case rest[0] == ')' && len(open) > 1:
			open = open[:len(open)-1]
		}
	}
	switch open[len(open)-1] {
	case '#':
		return nil, errors.New("a value cannot stand in a shell comment")
	case '\'':
		return shellQuoted("", ""), nil
	case '"':
		return shellQuoted(`"'`, `'"`), nil
	}
	return eachItem(shellQuoted("'", "'"), " ", ""), nil
}

// shellQuoted always ends up in single quotes, where the shell expands nothing.
func shellQuoted(enter, leave string) Func {
	return ofText(func(text string) (string, error) {
		return enter + strings.ReplaceAll(text, "'", `'\''`) + leave, nil
	})
}
