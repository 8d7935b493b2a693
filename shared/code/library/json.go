package library

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"agentforge/shared/jsonvalue"
)

// maxDepth is also how a value that contains itself is found.
const maxDepth = 500

// FromJSON returns a jsonvalue value as one that code may change.
func FromJSON(thread *starlark.Thread, value any) (starlark.Value, error) {
	text, err := jsonvalue.Encode(value)
	if err != nil {
		return nil, err
	}
	return starlark.Call(thread, json.Module.Members["decode"], starlark.Tuple{starlark.String(text)}, nil)
}

// ToJSON returns a value's JSON, if that has at most maxBytes.
func ToJSON(value starlark.Value, maxBytes int) ([]byte, error) {
	w := &jsonWriter{comma: ",", colon: ":", maxBytes: maxBytes}
	err := w.value(value, 0)
	return w.text, err
}

// dumps is Python's json.dumps.
func dumps(thread *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	w := &jsonWriter{comma: ", ", colon: ": ", ascii: true, maxBytes: math.MaxInt, thread: thread}
	var value starlark.Value
	var separators starlark.Indexable
	indent := -1
	err := unpack("obj", &value, "indent??", &indent, "separators??", &separators, "sort_keys?", &w.sorted, "ensure_ascii?", &w.ascii, "default??", &w.fallback)
	if err != nil {
		return nil, err
	}
	if indent >= 0 {
		w.comma, w.newline, w.indent = ",", "\n", strings.Repeat(" ", indent)
	}
	if separators != nil {
		if separators.Len() != 2 {
			return nil, errors.New("dumps: separators must be a pair")
		}
		w.comma, w.colon = plainText(separators.Index(0)), plainText(separators.Index(1))
	}
	err = w.value(value, 0)
	return starlark.String(w.text), err
}

type jsonWriter struct {
	text                          []byte
	comma, colon, newline, indent string
	sorted, ascii                 bool
	maxBytes                      int
	// fallback, if set, is called on thread for a value that JSON lacks.
	fallback starlark.Callable
	thread   *starlark.Thread
}

func (w *jsonWriter) write(text string) error {
	if len(text) > w.maxBytes-len(w.text) {
		return fmt.Errorf("it is larger than %d MiB", w.maxBytes>>20)
	}
	w.text = append(w.text, text...)
	return nil
}

func (w *jsonWriter) value(value starlark.Value, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("a value contains itself, or is more than %d levels deep", maxDepth)
	}
	switch value := value.(type) {
	case starlark.String:
		return w.quoted(string(value))
	case *starlark.Dict:
		return w.object(value.Items(), depth)
	case *starlark.List, starlark.Tuple:
		items := value.(starlark.Indexable)
		return w.sequence("[", "]", items.Len(), depth, func(i int) error { return w.value(items.Index(i), depth+1) })
	}
	text, err := scalarText(value)
	if err == nil {
		return w.write(text)
	}
	if w.fallback == nil {
		return err
	}
	if value, err = starlark.Call(w.thread, w.fallback, starlark.Tuple{value}, nil); err != nil {
		return err
	}
	return w.value(value, depth+1)
}

func scalarText(value starlark.Value) (string, error) {
	switch value := value.(type) {
	case starlark.NoneType:
		return "null", nil
	case starlark.Bool, starlark.Int:
		return strings.ToLower(value.String()), nil
	case starlark.Float:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return "", fmt.Errorf("JSON has no %s", value)
		}
		return plainText(value), nil
	}
	return "", fmt.Errorf("JSON has no %s", value.Type())
}

func (w *jsonWriter) object(items []starlark.Tuple, depth int) error {
	if w.sorted {
		slices.SortStableFunc(items, func(a, b starlark.Tuple) int { return strings.Compare(plainText(a[0]), plainText(b[0])) })
	}
	return w.sequence("{", "}", len(items), depth, func(i int) (err error) {
		key, isString := starlark.AsString(items[i][0])
		if !isString {
			if key, err = scalarText(items[i][0]); err != nil {
				return fmt.Errorf("%w as a key", err)
			}
		}
		if err := w.quoted(key); err != nil {
			return err
		}
		w.text = append(w.text, w.colon...)
		return w.value(items[i][1], depth+1)
	})
}

func (w *jsonWriter) sequence(open, closing string, length, depth int, item func(int) error) error {
	w.text = append(w.text, open...)
	separator, margin := "", w.newline+strings.Repeat(w.indent, depth)
	for i := range length {
		w.text = append(w.text, separator+margin+w.indent...)
		if err := item(i); err != nil {
			return err
		}
		separator = w.comma
	}
	if length == 0 {
		margin = ""
	}
	return w.write(margin + closing)
}

func (w *jsonWriter) quoted(text string) error {
	if len(text) > w.maxBytes { // refused before it is copied
		return w.write(text)
	}
	encoded, err := jsonvalue.Encode(text)
	if err != nil {
		return err
	}
	if w.ascii {
		encoded = escapeNonASCII(encoded)
	}
	return w.write(string(encoded))
}

func escapeNonASCII(text []byte) (escaped []byte) {
	for _, unit := range utf16.Encode([]rune(string(text))) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
