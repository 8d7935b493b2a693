package escape

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	dollarQuote = regexp.MustCompile(`^\$(?:[A-Za-z_]\w*)?\$`)
	// Whether these end the literal depends on the database.
	backslashBeforeQuote = regexp.MustCompile(`\\(?:'|$)`)
	plainName            = regexp.MustCompile(`^[\pL\pN_ .$-]+$`)
	endsInWord           = regexp.MustCompile(`[\w&'\x00]$`)
	escapeStringPrefix   = regexp.MustCompile(`(?:^|\W)[Ee]$`)
)

// sqlAt reads the statement so far to learn whether the value lands in code, a string or a name.
func sqlAt(dialect Language, before string) (Func, error) {
	brackets := 0
	for i := 0; i < len(before); {
		rest, closer, opened := before[i:], "", 1
		switch {
		case rest[0] == '\'' || rest[0] == '"' || rest[0] == '`':
			own := dialect
			if dialect != MySQL && rest[0] == '\'' && escapeStringPrefix.MatchString(before[max(0, i-2):i]) {
				own = MySQL // PostgreSQL's E'...' takes backslashes as MySQL does
			}
			length, closed, err := quotedLength(own, rest)
			if err != nil {
				return nil, err
			}
			if !closed {
				return insideQuotes(own, rest[0]), nil
			}
			i += length
			continue
		case strings.HasPrefix(rest, "--"), rest[0] == '#' && dialect != StandardSQL && !strings.HasPrefix(rest, "#>"):
			closer = "\n"
		case strings.HasPrefix(rest, "/*"):
			closer, opened = "*/", 2
		case dollarQuote.MatchString(rest):
			closer = dollarQuote.FindString(rest)
			opened = len(closer)
		case rest[0] == '[':
			brackets++
		case rest[0] == ']':
			brackets--
		}
		length := strings.Index(rest[opened:], closer)
		if length < 0 || (closer == "*/" && strings.Contains(rest[opened:opened+length], "/*")) {
			return nil, errors.New("a value cannot stand in an SQL comment or a dollar-quoted text")
		}
		i += opened + length + len(closer)
	}
	return inCode(dialect, endsInWord.MatchString(before), brackets > 0), nil
}

// quotedLength measures the quoted text that starts rest.
func quotedLength(dialect Language, rest string) (length int, closed bool, err error) {
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == rest[0] && i+1 < len(rest) && rest[i+1] == rest[0]:
			i++
		case rest[i] == rest[0]:
			return i + 1, true, nil
		case rest[i] != '\\' || dialect == StandardSQL || rest[0] == '`':
		case i+1 == len(rest):
			return 0, false, errors.New("a value cannot follow a backslash")
		case rest[i+1] == rest[0] && dialect == SQL:
			return 0, false, errors.New(`databases differ on a backslash before a quote, as in this statement`)
		default:
			i++
		}
	}
	return len(rest), false, nil
}

func insideQuotes(dialect Language, quote byte) Func {
	if quote == '\'' {
		return ofText(func(text string) (string, error) { return sqlText(dialect, text) })
	}
	return ofText(func(name string) (string, error) {
		if !plainName.MatchString(name) {
			return "", fmt.Errorf("the value stands in %c quotes, as an SQL name, and is not a plain name", quote)
		}
		return name, nil
	})
}

func inCode(dialect Language, afterWord, inBrackets bool) Func {
	literal := eachItem(func(value any) (string, error) {
		switch value := value.(type) {
		case nil:
			return "NULL", nil
		case bool:
			return strings.ToUpper(fmt.Sprint(value)), nil
		case json.Number:
			if strings.HasPrefix(string(value), "-") {
				return "(" + string(value) + ")", nil // after a minus it would open a comment
			}
			return string(value), nil
		}
		text, err := ofText(func(text string) (string, error) { return sqlText(dialect, text) })(value)
		if inBrackets && strings.Contains(text, "]") {
			return "", errors.New("the value stands in [ ], where some databases read a name, and holds a ]")
		}
		return "'" + text + "'", err
	}, ", ", "NULL")
	if !afterWord {
		return literal
	}
	// Glued to a word, the literal could take it for a prefix such as E or U&.
	return func(value any) (string, error) {
		text, err := literal(value)
		return " " + text, err
	}
}

func sqlText(dialect Language, text string) (string, error) {
	if dialect == SQL && backslashBeforeQuote.MatchString(text) {
		return "", fmt.Errorf("the value has a backslash before a quote or at its end, which databases read differently; "+
			"mark the argument as %s or %s in the workspace file", StandardSQL, MySQL)
	}
	if dialect == MySQL {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return strings.ReplaceAll(text, "'", "''"), nil
}
