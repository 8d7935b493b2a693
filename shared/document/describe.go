package document

import (
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/finding"
	"agentforge/shared/money"
)

// Describer gives the form of what a Decoder takes, from the same structs and tags. Further tags:
//
//	doc:"..."      what the key means
//	default:"..."  what applies without it: a text, or JSON
//	kind:"..."     what its text stands for, also in a list
type Describer struct {
	definitions Forms
	names       map[reflect.Type]string
}

// Described is an Unmarshaler that says what it takes. Each must.
type Described interface {
	Describe(d *Describer) *Form
}

// Describe returns the whole schema of a kind of file.
func Describe(title string, root func(*Describer) *Form) *Form {
	d := &Describer{names: map[reflect.Type]string{}}
	form := root(d)
	slices.SortFunc(d.definitions, func(a, b Named) int { return cmp.Compare(a.Name, b.Name) })
	form.Dialect, form.Title, form.Definitions = "http://json-schema.org/draft-07/schema#", title, d.definitions
	return form
}

// Of describes what Decoder.Decode takes for a target, a pointer.
func (d *Describer) Of(target any) *Form { return d.describe(reflect.TypeOf(target).Elem(), "") }

// Fields describes what Decoder.Fields takes for the same targets.
func (d *Describer) Fields(targets ...any) *Form {
	var settings []setting
	for _, target := range targets {
		settings = appendSettings(settings, reflect.New(reflect.TypeOf(target).Elem()).Elem(), finding.Position{})
	}
	form := MapOf(Never())
	for _, s := range settings {
		if _, required := s.tag.Lookup("required"); required && !slices.Contains(form.Required, s.key) {
			form.Required = append(form.Required, s.key)
		}
	}
	for _, s := range settings {
		if form.Keys.Get(s.key) != nil {
			continue
		}
		value := d.describe(s.value.Type(), s.tag).Means(s.tag.Get("doc"))
		if text, has := s.tag.Lookup("default"); has && json.Unmarshal([]byte(text), &value.Default) != nil {
			value.Default = text
		}
		form.With(s.key, value)
	}
	return form
}

// Define returns a reference to a form that is written once, and may refer to itself.
func (d *Describer) Define(name string, describe func() *Form) *Form {
	if d.definitions.Get(name) == nil {
		form := &Form{}
		d.definitions = append(d.definitions, Named{name, form})
		*form = *describe()
	}
	return Ref(name)
}

const refPrefix = "#/definitions/"

// Ref refers to a definition.
func Ref(name string) *Form { return &Form{Ref: refPrefix + name} }

// Switch describes mappings whose keys depend on their type. A case has its type as its Title, and becomes the definition
// FAMILY.TYPE. Each is an if and a then: of a oneOf, editors would report every case that does not fit.
func (d *Describer) Switch(family, description string, cases ...*Form) *Form {
	const key = "type"
	all := Typed("string").Means(description)
	form := &Form{Types: []string{"object"}, Required: []string{key}, Keys: Forms{{key, all}}}
	for _, each := range cases {
		names := append([]string{each.Title}, each.Aliases...)
		for _, name := range names {
			all.Enum, all.EnumDescriptions = append(all.Enum, name), append(all.EnumDescriptions, each.Description)
		}
		each.Keys = slices.Insert(each.Without(key).Keys, 0, Named{key, Typed("string").Means(each.Description)})
		// While it completes, yaml-language-server lets a text match an enum that only starts with it: agent, and agent_loop.
		chosen := Choice(names...)
		chosen.Pattern = "^(" + strings.Join(names, "|") + ")$"
		form.When(key, chosen, d.Define(family+"."+each.Title, func() *Form { return each }))
	}
	return form
}

// Case makes a form a case of a Switch.
func (f *Form) Case(name, description string) *Form {
	f.Title, f.Description = name, description
	return f
}

// Overlay loosens a form, and the definitions that it leads to, to take what the function Overlay may lay over such a value.
func (d *Describer) Overlay(form *Form) *Form {
	if name, refers := strings.CutPrefix(form.Ref, refPrefix); refers {
		d.Overlay(d.definitions.Get(name))
	}
	for _, key := range form.Keys {
		d.Overlay(key.Form)
	}
	if form.OtherKeys != nil {
		d.Overlay(form.OtherKeys)
	}
	form.Required = nil
	return form.OrNull()
}

func (d *Describer) describe(t reflect.Type, tag reflect.StructTag) *Form {
	switch pointer := reflect.New(t).Interface().(type) {
	case Described:
		return d.shared(t, pointer.Describe(d))
	case **Node, *any:
		return Anything().As(tag.Get("kind"))
	case *json.RawMessage:
		return Typed("object", "boolean").As(tag.Get("kind"))
	case *money.USD:
		return &Form{Kind: "usd", Types: []string{"number"}, Minimum: "0", Maximum: json.Number(money.Max.Decimal())}
	case Unmarshaler, json.Unmarshaler:
		return &Form{Comment: t.String() + " decodes itself, and has no Describe method"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.describe(t.Elem(), tag)
	case reflect.Struct:
		return d.shared(t, d.Fields(reflect.New(t).Interface()).OrNull())
	case reflect.Slice:
		return ListOf(d.describe(t.Elem(), tag))
	case reflect.Map:
		return MapOf(d.describe(t.Elem(), tag))
	case reflect.String:
		if enum, limited := tag.Lookup("enum"); limited {
			return Choice(strings.Split(enum, ",")...)
		}
		return Text(tag.Get("kind"))
	case reflect.Bool:
		return Typed("boolean")
	}
	form := Typed("integer")
	if reflect.Zero(t).CanFloat() {
		form = Typed("number")
	}
	low, high := bounds(tag)
	form.Minimum, form.Maximum = json.Number(low), json.Number(high)
	return form
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// shared makes a definition of a named type that has keys, since most are used many times.
func (d *Describer) shared(t reflect.Type, form *Form) *Form {
	hasKeys := func(f *Form) bool { return f.Keys != nil }
	if t.Name() == "" || (!hasKeys(form) && !slices.ContainsFunc(form.AnyOf, hasKeys)) {
		return form
	}
	if d.names[t] == "" {
		name := strings.ToLower(wordStart.ReplaceAllString(t.Name(), "${1}_$2"))
		if d.definitions.Get(name) != nil {
			name = path.Base(t.PkgPath()) + "_" + name
		}
		d.names[t] = name
	}
	return d.Define(d.names[t], form.OrNull).As(form.Kind)
}
