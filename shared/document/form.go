package document

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"agentforge/shared/jsonvalue"
)

// Form is how a value may be written, as a JSON Schema of draft-07. The zero Form takes any value.
type Form struct {
	Dialect     string `json:"$schema,omitempty"`
	Comment     string `json:"$comment,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Ref         string `json:"$ref,omitempty"`
	// Kind says what a value stands for, such as a template or a model.
	Kind    string   `json:"x-kind,omitempty"`
	Aliases []string `json:"x-aliases,omitempty"`
	Ports   []string `json:"x-ports,omitzero"`
	// Common lists the keys that all cases of a Switch have.
	Common []string `json:"x-common,omitempty"`

	// Types starts with the type that is meant. The others are only tolerated.
	Types   []string    `json:"type,omitempty"`
	Enum    []any       `json:"enum,omitempty"`
	Default any         `json:"default,omitempty"`
	Minimum json.Number `json:"minimum,omitempty"`
	Maximum json.Number `json:"maximum,omitempty"`
	Pattern string      `json:"pattern,omitempty"`
	Items   *Form       `json:"items,omitempty"`

	Required      []string `json:"required,omitempty"`
	Keys          Forms    `json:"properties,omitempty"`
	KeysByPattern Forms    `json:"patternProperties,omitempty"`
	KeyNames      *Form    `json:"propertyNames,omitempty"`
	FewestKeys    int      `json:"minProperties,omitempty"`
	OtherKeys     *Form    `json:"additionalProperties,omitempty"`

	AnyOf []*Form `json:"anyOf,omitempty"`
	AllOf []*Form `json:"allOf,omitempty"`
	If    *Form   `json:"if,omitempty"`
	Then  *Form   `json:"then,omitempty"`
	Not   *Form   `json:"not,omitempty"`

	// These are keywords of the language servers for YAML and JSON.
	EnumDescriptions []string `json:"enumDescriptions,omitempty"`
	Offers           []offer  `json:"defaultSnippets,omitempty"`
	PatternMessage   string   `json:"patternErrorMessage,omitempty"`

	Definitions Forms `json:"definitions,omitempty"`

	never bool
}

// MarshalJSON implements json.Marshaler.
func (f *Form) MarshalJSON() ([]byte, error) {
	if f.never {
		return []byte("false"), nil
	}
	type keywords Form
	return jsonvalue.Encode((*keywords)(f))
}

type offer struct {
	Label string `json:"label"`
	Body  string `json:"body"`
}

// Forms keeps the order of a struct's fields, which is that of a form on a screen.
type Forms []Named

// Named is a form under a key.
type Named struct {
	Name string
	Form *Form
}

// Get returns the form under a name, or nil.
func (forms Forms) Get(name string) *Form {
	if i := slices.IndexFunc(forms, func(each Named) bool { return each.Name == name }); i >= 0 {
		return forms[i].Form
	}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (forms Forms) MarshalJSON() ([]byte, error) {
	fields := make([][]byte, len(forms))
	for i, each := range forms {
		value, err := each.Form.MarshalJSON()
		if err != nil {
			return nil, err
		}
		fields[i] = slices.Concat([]byte(jsonvalue.Quote(each.Name)+":"), value)
	}
	return slices.Concat([]byte("{"), bytes.Join(fields, []byte(",")), []byte("}")), nil
}

// Never takes no value.
func Never() *Form { return &Form{never: true} }

// Anything takes any value. It lists the types, or editors would complete its key without the colon.
func Anything() *Form { return Typed("object", "array", "string", "number", "boolean", "null") }

// Typed takes the values of some JSON types.
func Typed(types ...string) *Form { return &Form{Types: types} }

// Text takes any scalar, as Decoder.Expect does for a String. Kind may be "".
func Text(kind string) *Form {
	return &Form{Kind: kind, Types: []string{"string", "number", "boolean"}}
}

// Choice takes one of some texts. One that reads as a number may go without quotes.
func Choice(texts ...string) *Form {
	form := Typed("string")
	for _, text := range texts {
		form.Enum = append(form.Enum, text)
		var number float64
		if json.Unmarshal([]byte(text), &number) == nil && !slices.Contains(form.Enum, any(number)) {
			form.Types, form.Enum = []string{"string", "number"}, append(form.Enum, number)
		}
	}
	return form
}

// ListOf takes a list.
func ListOf(items *Form) *Form { return &Form{Types: []string{"array"}, Items: items} }

// MapOf takes a mapping with any keys.
func MapOf(values *Form) *Form { return &Form{Types: []string{"object"}, OtherKeys: values} }

// Either takes what any of the forms does. The usual one comes first.
func Either(forms ...*Form) *Form { return &Form{AnyOf: forms} }

// As sets the form's Kind.
func (f *Form) As(kind string) *Form {
	f.Kind = kind
	return f
}

// Means sets the form's Description.
func (f *Form) Means(description string) *Form {
	f.Description = description
	return f
}

// Offering has editors complete some texts, and allow others. As examples, they would all be shown on hover.
func (f *Form) Offering(texts ...string) *Form {
	for _, text := range texts {
		f.Offers = append(f.Offers, offer{text, text})
	}
	return f
}

// Matching has a text match a pattern, which must mean the same in JavaScript. Fix says so in words.
func (f *Form) Matching(pattern *regexp.Regexp, fix string) *Form {
	f.Pattern, f.PatternMessage = pattern.String(), fix
	return f
}

// OrNull lets the value be left empty. What a reference leads to already may be.
func (f *Form) OrNull() *Form {
	if f.AnyOf != nil {
		f.AnyOf[0].OrNull()
	}
	if f.Types != nil && !slices.Contains(f.Types, "null") {
		f.Types = append(slices.Clip(f.Types), "null")
		if f.Enum != nil {
			f.Enum = append(f.Enum, nil)
		}
	}
	return f
}

// With gives a key of a mapping its form, and keeps the description that it had.
// It is for a key that is decoded as a Node, and read later.
func (f *Form) With(key string, form *Form) *Form {
	if !slices.Contains(f.Required, key) {
		form.OrNull()
	}
	old := f.Keys.Get(key)
	if old == nil {
		f.Keys = append(f.Keys, Named{key, form})
		return f
	}
	description := old.Description
	if *old = *form; description != "" {
		old.Description = description
	}
	return f
}

// Borrow gives keys the forms that they have in the mapping to which they are handed on.
func (f *Form) Borrow(from *Form, keys ...string) *Form {
	for _, key := range keys {
		f.With(key, from.Keys.Get(key))
	}
	return f
}

// Without removes keys from a mapping.
func (f *Form) Without(keys ...string) *Form {
	f.Keys = slices.DeleteFunc(f.Keys, func(each Named) bool { return slices.Contains(keys, each.Name) })
	f.Required = slices.DeleteFunc(f.Required, func(key string) bool { return slices.Contains(keys, key) })
	return f
}

// When adds a rule for the mappings whose key has a value of some form.
func (f *Form) When(key string, value, then *Form) *Form {
	f.AllOf = append(f.AllOf, &Form{If: &Form{Types: []string{"object"}, Required: []string{key}, Keys: Forms{{key, value}}}, Then: then})
	return f
}

// Unless has a mapping with some key take another form, in place of what f requires and of its rules.
func (f *Form) Unless(key string, other *Form) *Form {
	has := &Form{Required: []string{key}}
	for _, rule := range f.AllOf {
		rule.If.Not = has
	}
	f.AllOf, f.Required = append(f.AllOf, &Form{If: &Form{Not: has}, Then: &Form{Required: f.Required}}), nil
	return f.When(key, &Form{}, other)
}

// Needs adds to the keys that a mapping must have.
func (f *Form) Needs(keys ...string) *Form {
	f.Required = append(f.Required, keys...)
	return f
}
