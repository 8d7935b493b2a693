package params

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
)

// Values returns a mapping with a value for each param: the one that is given, if it fits, or else the default. Given may be nil.
func (s Set) Values(d document.Decoder, given *document.Node) *document.Node {
	chosen := map[*Param]*document.Node{}
	if given != nil && d.Expect("params", given, document.Map) {
		for _, field := range given.Fields {
			switch p := s.Find(field.Key); {
			case p == nil:
				d.Error(field.At, "unknown_param", fmt.Sprintf("the template has no param %q", field.Key), s.Suggest(field.Key))
			case chosen[p] != nil:
				d.Error(field.At, "invalid_param", p.Name+" is given both by its name and by its path", "keep one")
			case field.Value.Kind != document.Null:
				chosen[p] = p.check(d.Report, "the param "+p.Name, field.Value)
			}
		}
	}
	values := &document.Node{Kind: document.Map}
	for _, p := range s {
		value := chosen[p]
		if value == nil {
			value = p.Default
		}
		values.Fields = append(values.Fields, document.Field{Key: p.Name, At: value.At, Value: value})
	}
	return values
}

// check returns the value in the param's type, or nil if it does not fit.
func (p *Param) check(report finding.Report, what string, value *document.Node) *document.Node {
	typed, fix := p.typed(value)
	if typed == nil {
		report.Error(value.At, "invalid_param", fmt.Sprintf("%s cannot be %s", what, jsonvalue.Shorten(string(value.JSON()), 60)), fix)
		return nil
	}
	if p.schema != nil {
		if err := p.schema.Validate(typed.Value()); err != nil {
			report.Error(value.At, "invalid_param", fmt.Sprintf("%s does not fit its schema: %v", what, err), "correct it")
			return nil
		}
	}
	return typed
}

func (p *Param) typed(value *document.Node) (_ *document.Node, fix string) {
	fitting := func(fits bool) *document.Node { return map[bool]*document.Node{true: value}[fits] }
	switch p.Type {
	case String, Text:
		if !value.IsScalar() {
			return nil, "make it text"
		}
		if id := strings.TrimSpace(value.Text); p.isModelID() && (id == "" || strings.HasSuffix(id, "/")) {
			return nil, "name a model, such as gpt-4o or openai/gpt-4o"
		}
		return &document.Node{Kind: document.String, At: value.At, Text: value.Text}, ""
	case Number, Integer:
		return fitting(value.Kind == document.Number && p.inRange(value.Literal)), p.wordRange()
	case Select:
		return p.option(value)
	case Boolean:
		return fitting(value.Kind == document.Bool), "make it true or false"
	case List:
		return fitting(value.Kind == document.List), "make it a list"
	case Object:
		return fitting(value.Kind == document.Map), "make it a mapping"
	}
	return value, ""
}

func (p *Param) inRange(literal string) bool {
	number, err := strconv.ParseFloat(literal, 64)
	return err == nil && (p.Type == Number || number == math.Trunc(number)) && (p.Min == nil || number >= *p.Min) && (p.Max == nil || number <= *p.Max)
}

func (p *Param) wordRange() string {
	fix := map[string]string{Number: "use a number", Integer: "use a whole number"}[p.Type]
	if p.Min != nil {
		fix += " from " + jsonvalue.Text(*p.Min)
	}
	if p.Max != nil {
		fix += " up to " + jsonvalue.Text(*p.Max)
	}
	return fix
}

// option goes by how a value is written, since a form and a command line give only texts.
func (p *Param) option(value *document.Node) (_ *document.Node, fix string) {
	var texts []string
	for _, option := range p.Options {
		if texts = append(texts, option.Text); value.IsScalar() && (option.Text == value.Text || slices.Equal(option.JSON(), value.JSON())) {
			chosen := *option
			chosen.At = value.At
			return &chosen, ""
		}
	}
	return nil, "use one of " + strings.Join(texts, ", ")
}
