package workspace

import (
	"encoding/json"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/finding"
)

// Parameters is what a tool's schema says of its arguments. The zero value knows nothing.
type Parameters struct {
	Declared, Required []string
	Defaults           map[string]any
	// Complete is set if Declared is known to name them all.
	Complete bool
}

// ParametersOf reads a tool's schema, which may be nil.
func ParametersOf(schema json.RawMessage) Parameters {
	root := document.ParseJSON("schema", schema, finding.NewReport())
	properties, further := root.Get("properties"), root.Get("additionalProperties")
	p := Parameters{Declared: properties.Keys(), Defaults: map[string]any{}}
	p.Complete = properties != nil && (further == nil || further.Literal == "false") && !slices.ContainsFunc(root.Keys(), func(keyword string) bool {
		return slices.Contains([]string{"$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties", "dependentSchemas"}, keyword)
	})
	if required := root.Get("required"); required != nil {
		for _, item := range required.Items {
			p.Required = append(p.Required, item.Text)
		}
	}
	for _, name := range p.Declared {
		if value := properties.Get(name).Get("default"); value != nil {
			p.Defaults[name] = value.Value()
		}
	}
	return p
}

// Parameters returns what the file says of a tool's arguments. Those of an MCP server's tools only it knows.
func (c *Config) Parameters(server, tool string) Parameters {
	switch command, registered := c.Commands[tool]; {
	case server == LambdaServer:
		return ParametersOf(c.Lambdas[tool].InputSchema)
	case server != CommandServer:
		return ParametersOf(c.APIs[server].Tools[tool].InputSchema)
	case command.InputSchema != nil || !registered:
		return ParametersOf(command.InputSchema)
	default:
		var names []string
		for _, argument := range command.Command {
			for _, piece := range Pieces(argument) {
				if piece.Placeholder != "" {
					names = append(names, piece.Placeholder)
				}
			}
		}
		return Parameters{Declared: names, Required: names, Complete: true}
	}
}

// Needs reports whether a call cannot do without a value for the argument.
func (p Parameters) Needs(name string) bool {
	_, hasDefault := p.Defaults[name]
	return slices.Contains(p.Required, name) && !hasDefault
}

// Stale lists the fixed arguments that the tool does not take. One that looks like a misspelling of an
// argument that is not fixed is left out: to drop it would let the model choose what was meant to be fixed.
func (p Parameters) Stale(tool Tool, fixed []string) (stale []string) {
	for _, name := range fixed {
		meant, near := finding.Nearest(name, p.Declared)
		if p.Complete && !slices.Contains(p.Declared, name) && !slices.Contains(tool.Fixed, name) && (!near || slices.Contains(fixed, meant)) {
			stale = append(stale, name)
		}
	}
	return stale
}
