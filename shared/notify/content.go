package notify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"agentforge/shared/jsonvalue"
)

// maxIndented bounds the JSON that is indented, whose size grows with the square of its depth.
const maxIndented = 4000

type field struct{ Label, Value string }

// content is the part of a message that users and models wrote, made visible.
type content struct {
	Text   string
	Fields []field
	// Cut is set if something is missing.
	Cut bool
}

func (m Message) content() content {
	return content{Text: strings.TrimSpace(visible(m.Text)), Fields: fieldsOf(m.Shown)}
}

// within keeps the first fields, and cuts each text to a length.
func (c content) within(fields, length int) content {
	short := content{Cut: len(c.Fields) > fields}
	shorten := func(text string, limit int) string {
		kept := cut(text, limit)
		short.Cut = short.Cut || kept != text
		return kept
	}
	short.Text = shorten(c.Text, length)
	for _, f := range c.Fields[:min(fields, len(c.Fields))] {
		short.Fields = append(short.Fields, field{shorten(f.Label, maxName), shorten(f.Value, length)})
	}
	return short
}

// fieldsOf keeps the order of an object's keys. Any other value is one field.
func fieldsOf(shown json.RawMessage) (fields []field) {
	decoder := json.NewDecoder(bytes.NewReader(shown))
	decoder.UseNumber()
	switch first, _ := decoder.Token(); {
	case len(shown) == 0 || string(shown) == "null":
		return nil
	case first != json.Delim('{') || !json.Valid(shown):
		return []field{newField("Value", string(shown))}
	}
	for decoder.More() {
		var value any
		label, _ := decoder.Token() // it is valid
		_ = decoder.Decode(&value)
		fields = append(fields, newField(jsonvalue.Text(label), value))
	}
	return fields
}

func newField(label string, value any) field {
	text := jsonvalue.Text(value)
	var indented bytes.Buffer
	if _, isText := value.(string); !isText && len(text) <= maxIndented && json.Indent(&indented, []byte(text), "", "  ") == nil {
		text = indented.String()
	}
	if text = visible(text); strings.TrimSpace(text) == "" {
		text = "(empty)"
	}
	return field{cmp.Or(oneLine(label), "(no label)"), text}
}
