// Package escape keeps a value a value when it is put into SQL, a URL or a
// shell command. The text before the value decides how, as in html/template.
package escape

import (
	"errors"
	"strings"

	"agentforge/shared/jsonvalue"
)

// Language is the language of a tool argument.
type Language string

// The languages.
const (
	None Language = "none"
	// SQL is for a database whose dialect is not known.
	SQL Language = "sql"
	// StandardSQL is for databases where a backslash is an ordinary character.
	StandardSQL Language = "sql_standard"
	// MySQL is for databases where a backslash escapes, and " quotes text.
	MySQL Language = "sql_mysql"
	URL   Language = "url"
	Shell Language = "shell"
)

// Placeholder stands for an earlier value in the text given to At.
const Placeholder = "\x00"

// Func writes a value for one place, or says why it cannot stand there.
type Func func(value any) (string, error)

// ForArgument is the language that an argument's name implies.
func ForArgument(name string) Language {
	switch strings.ToLower(name) {
	case "sql":
		return SQL
	case "url":
		return URL
	case "command", "script":
		return Shell
	}
	return None
}

// At returns the escaper for a value that follows the given text.
func (l Language) At(before string) (Func, error) {
	switch l {
	case SQL, StandardSQL, MySQL:
		return sqlAt(l, before)
	case URL:
		return urlAt(before)
	case Shell:
		return shellAt(before)
	default:
		return func(value any) (string, error) { return jsonvalue.Text(value), nil }, nil
	}
}

// ofText escapes a value's text. NUL ends a string in C, so nothing can quote it.
func ofText(escape func(string) (string, error)) Func {
	return func(value any) (string, error) {
		text := jsonvalue.Text(value)
		if strings.Contains(text, "\x00") {
			return "", errors.New("the value holds a NUL character")
		}
		return escape(text)
	}
}

// eachItem escapes the items of a list one by one, and any other value whole.
func eachItem(one Func, separator, empty string) Func {
	return func(value any) (string, error) {
		items, isList := value.([]any)
		if !isList {
			return one(value)
		}
		if len(items) == 0 {
			return empty, nil
		}
		texts := make([]string, len(items))
		for i, item := range items {
			var err error
			if texts[i], err = one(item); err != nil {
				return "", err
			}
		}
		return strings.Join(texts, separator), nil
	}
}
