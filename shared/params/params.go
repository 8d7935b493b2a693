// Package params reads a template's customizable_params, checks the values that they are given, and puts those in place.
package params

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
)

// The types of param. A text is a string of several lines.
const (
	String  = "string"
	Text    = "text"
	Number  = "number"
	Integer = "integer"
	Boolean = "boolean"
	Select  = "select"
	List    = "list"
	Object  = "object"
)

const maxParams, maxOptions = 50, 100

// settable are the settings that a path may lead into. A value never becomes code, a tool or a permission.
var settable = []string{
	"model", "fallback_model", "temperature", "max_tokens", "reasoning", "reasoning_budget", "max_iterations", "timeout_seconds",
	"system_prompt", "prompt", "knowledge", "input_schema", "output_schema", "keywords", "conditions",
}

var namePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,39}$`)

// Param is one thing that a template lets its user choose.
type Param struct {
	At          finding.Position
	Name        string           `json:"name" doc:"By default the last part of path."`
	Path        string           `json:"path" kind:"path" doc:"Where in agent_config the value goes. Without one, expressions read it as params.NAME."`
	Label       string           `json:"label" doc:"Its name in a form."`
	Description string           `json:"description" doc:"What it is for."`
	Type        string           `json:"type" enum:"string,text,number,integer,boolean,select,list,object" required:"add one, such as type: string" doc:"The kind of value. A text is a string of several lines."`
	Min         *float64         `json:"min" min:"-1000000000" doc:"The least that a number may be."`
	Max         *float64         `json:"max" min:"-1000000000" doc:"The most that a number may be."`
	Options     []*document.Node `json:"options" doc:"The choices of a select."`
	Schema      *document.Node   `json:"schema" kind:"schema" doc:"A JSON Schema that the value must fit."`
	Default     *document.Node   `json:"default" doc:"Its value unless one is chosen. By default what stands at path."`

	// steps are the keys of Path, below agent_config.
	steps  []string
	schema *schema.Schema
	// inPlace is set if the default is what stands at the path.
	inPlace bool
}

// Setting is the key of agent_config in which the param acts, or "".
func (p *Param) Setting() string {
	if len(p.steps) == 0 {
		return ""
	}
	return p.steps[0]
}

// Set is a template's params.
type Set []*Param

// Prepare checks the params against the agent_config that they act on, and fills in their names and defaults.
func (s Set) Prepare(d document.Decoder, config *document.Node) {
	if len(s) > maxParams {
		d.Error(s[maxParams].At, "too_large", fmt.Sprintf("there are more than %d params", maxParams), "offer fewer")
		return
	}
	for i, p := range s {
		p.readPath(d, config)
		p.readBounds(d)
		switch {
		case !namePattern.MatchString(p.Name):
			d.Error(p.At, "invalid_param", fmt.Sprintf("a param cannot be called %q", p.Name), "give it a name of up to 40 letters, digits and _")
		case slices.ContainsFunc(s[:i], func(earlier *Param) bool { return earlier.Name == p.Name }):
			d.Error(p.At, "invalid_param", "there are two params called "+p.Name, "give one of them another name")
		case slices.ContainsFunc(s[:i], p.overlaps):
			d.Error(p.At, "invalid_param", "an earlier param sets "+p.Path+" too", "remove one of them")
		case p.Default == nil:
			d.Error(p.At, "missing_setting", fmt.Sprintf("the param %s has no default", p.Name), "add one, so that the template runs as it is")
		default:
			p.Default = cmp.Or(p.check(d.Report, "the default of "+p.Name, p.Default), p.Default)
		}
	}
}

func (p *Param) overlaps(other *Param) bool {
	shared := min(len(p.steps), len(other.steps))
	return shared > 0 && slices.Equal(p.steps[:shared], other.steps[:shared])
}

func (p *Param) readPath(d document.Decoder, config *document.Node) {
	if p.Path == "" {
		return
	}
	steps := strings.Split(strings.TrimPrefix(p.Path, "agent_config."), ".")
	p.Name = cmp.Or(p.Name, steps[len(steps)-1])
	if !slices.Contains(settable, steps[0]) {
		d.Error(p.At, "invalid_param", fmt.Sprintf("a param cannot set %q", steps[0]), finding.Suggest(steps[0], settable))
		return
	}
	place := config
	for i, step := range steps[:len(steps)-1] {
		if place = inside(place, step); place == nil || place.Kind != document.Map {
			d.Error(p.At, "invalid_param", fmt.Sprintf("agent_config has no mapping at %s", strings.Join(steps[:i+1], ".")), "correct the path, or write that part out in place")
			return
		}
	}
	if p.steps = steps; p.Default == nil {
		p.Default, p.inPlace = place.Get(steps[len(steps)-1]), true
	}
}

func (p *Param) readBounds(d document.Decoder) {
	refuse := func(problem, fix string) { d.Error(p.At, "invalid_param", "the param "+p.Name+" "+problem, fix) }
	switch isNumber := p.Type == Number || p.Type == Integer; {
	case p.Type == "": // reported with its key
	case !isNumber && (p.Min != nil || p.Max != nil):
		refuse("is no number, so it has no min or max", "remove them, or bound it with a schema")
	case p.Min != nil && p.Max != nil && *p.Min > *p.Max:
		refuse("has a min above its max", "swap them")
	case (p.Type == Select) != (len(p.Options) > 0):
		refuse("must have both type: select and options, or neither", "correct one of them")
	case len(p.Options) > maxOptions || slices.ContainsFunc(p.Options, func(option *document.Node) bool { return !option.IsScalar() }):
		refuse("has options that a list of choices cannot show", fmt.Sprintf("give up to %d texts, numbers or booleans", maxOptions))
	}
	if p.Schema != nil && d.Expect("schema", p.Schema, document.Map) {
		var err error
		if p.schema, err = schema.Compile(p.Schema.JSON()); err != nil {
			d.Error(p.Schema.At, "invalid_schema", fmt.Sprintf("schema is not a usable JSON Schema: %v", err), "correct the schema")
		}
	}
}

// Find returns the param with a name or a path, or nil.
func (s Set) Find(key string) *Param {
	if i := slices.IndexFunc(s, func(p *Param) bool { return p.Name == key || (p.Path == key && key != "") }); i >= 0 {
		return s[i]
	}
	return nil
}

// Suggest words the fix for a name that no param has.
func (s Set) Suggest(name string) string {
	if len(s) == 0 {
		return "remove it, since the template has none"
	}
	names := make([]string, len(s))
	for i, p := range s {
		names[i] = p.Name
	}
	return finding.Suggest(name, names)
}
