package approve

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
)

// wholeInput is the name of the one field of a value that is no object. A program may always post JSON under it.
const wholeInput = "input"

// field is one control of the form. A value that is no text is written as JSON.
type field struct {
	Name, Label, Help, Text string
	// Key is the property that it is for, or "" if it is the whole value.
	Key              string
	IsText, IsNumber bool
	Choices          []value
	Required         bool
}

func parsed(data []byte) *document.Node { return document.ParseJSON("form", data, finding.NewReport()) }

func textAt(node *document.Node, key string) string {
	return cmp.Or(node.Get(key), &document.Node{}).Text
}

// fieldsOf gives a field for each property that the schema or the value has.
func fieldsOf(form *runs.Form) (fields []field) {
	if form == nil {
		return nil
	}
	none := &document.Node{}
	schema, initial := parsed(form.Schema), parsed(form.Initial)
	for _, property := range slices.Concat(cmp.Or(schema.Get("properties"), none).Fields, cmp.Or(initial, none).Fields) {
		if slices.ContainsFunc(fields, func(f field) bool { return f.Key == property.Key }) {
			continue
		}
		f := newField(schema.Get("properties").Get(property.Key), initial.Get(property.Key))
		f.Key, f.Name, f.Label = property.Key, wholeInput+"."+property.Key, cmp.Or(f.Label, property.Key)
		f.Required = slices.ContainsFunc(cmp.Or(schema.Get("required"), none).Items, func(item *document.Node) bool { return item.Text == property.Key })
		fields = append(fields, f)
	}
	if fields == nil {
		f := newField(schema, initial)
		f.Name, f.Label = wholeInput, cmp.Or(f.Label, "Value")
		return []field{f}
	}
	return fields
}

func newField(schema, initial *document.Node) field {
	kind := textAt(schema, "type")
	f := field{Label: textAt(schema, "title"), Help: textAt(schema, "description"), IsText: kind == "string", IsNumber: kind == "number" || kind == "integer"}
	if initial = cmp.Or(initial, schema.Get("default")); initial != nil {
		f.IsText, f.Text = initial.Kind == document.String, readable(initial.Value())
	}
	if kind == "boolean" {
		f.Choices = []value{{"Yes", "true"}, {"No", "false"}}
	}
	for _, choice := range cmp.Or(schema.Get("enum"), &document.Node{}).Items {
		f.Choices = append(f.Choices, value{jsonvalue.Text(choice.Value()), string(choice.JSON())})
	}
	if f.Choices != nil && initial != nil {
		f.Text = string(initial.JSON())
	}
	f.IsText = f.IsText && f.Choices == nil
	return f
}

// typed undoes what browsers do to line breaks.
func typed(posted url.Values, name string) string {
	return strings.ReplaceAll(posted.Get(name), "\r\n", "\n")
}

// readForm returns the value that was posted, or nil if there is none, and leaves what was typed in the fields.
// What was not touched stays exactly as it was.
func readForm(form *runs.Form, fields []field, posted url.Values) (input any, problem error) {
	if posted.Has(wholeInput) && (len(fields) != 1 || fields[0].Key != "") {
		return field{Label: "The input"}.read(typed(posted, wholeInput))
	}
	var object map[string]any
	if form == nil || jsonvalue.DecodeInto(form.Initial, &object) != nil || object == nil {
		object = map[string]any{}
	}
	for i, f := range fields {
		text := typed(posted, f.Name)
		untouched := form.Initial != nil && text == strings.ReplaceAll(f.Text, "\r\n", "\n")
		if !posted.Has(f.Name) || untouched {
			continue
		}
		content, err := f.read(text)
		fields[i].Text, problem, input = text, cmp.Or(problem, err), object
		switch _, had := object[f.Key]; {
		case f.Key == "":
			return content, problem
		case content != nil:
			object[f.Key] = content
		case had && f.IsText:
			object[f.Key] = ""
		default:
			delete(object, f.Key)
		}
	}
	return input, problem
}

// read returns nil for a field that was left empty.
func (f field) read(text string) (any, error) {
	content, err := jsonvalue.Decode([]byte(text))
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return nil, nil
	case f.IsText:
		return text, nil
	case err == nil:
		return content, nil
	case !f.IsNumber && !strings.ContainsAny(trimmed[:1], `{["`):
		return text, nil // the schema has the last word
	}
	wanted := "JSON"
	if f.IsNumber {
		wanted = "a number"
	}
	return nil, fault.New(fault.Validation, "invalid_input", "%s cannot be read as %s.", f.Label, wanted)
}
