package params

import (
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/schema"
	"agentforge/shared/workspace"
)

// Apply returns a copy of agent_config with each value at its param's path. The values are marked as data.
func (s Set) Apply(config, values *document.Node) *document.Node {
	for _, p := range s {
		value := values.Get(p.Name)
		if p.steps == nil || (p.inPlace && value == p.Default) {
			continue
		}
		value = asData(value)
		config = put(config, p.steps, value)
		if p.isSubschema() && value.Kind == document.Map {
			schema.Nest(config.Get(p.steps[0]), value, p.steps[1:]...) // both are copies by now
		}
		if p.isModelID() && !s.sets(p.steps[0], "provider") {
			config = put(config, p.steps[:1], withProvider(config.Get(p.steps[0])))
		}
	}
	return config
}

// isSubschema reports whether the value becomes the schema of a property, or of a list's items.
func (p *Param) isSubschema() bool {
	last := len(p.steps) - 1
	return strings.HasSuffix(p.Setting(), "_schema") && last > 0 && (p.steps[last] == "items" || p.steps[last-1] == "properties")
}

func (p *Param) isModelID() bool { return len(p.steps) == 2 && p.steps[1] == "model_id" }

func (s Set) sets(steps ...string) bool {
	return slices.ContainsFunc(s, func(p *Param) bool { return slices.Equal(p.steps, steps) })
}

// inside is Get, but gives a model in its long form.
func inside(mapping *document.Node, key string) *document.Node {
	value := mapping.Get(key)
	if value == nil || (key != "model" && key != "fallback_model") {
		return value
	}
	if provider, id, short := workspace.SplitModel(value.Text); short {
		return named(&document.Node{Kind: document.Map, At: value.At}, provider, id)
	}
	return value
}

func named(model *document.Node, provider, id string) *document.Node {
	model = put(model, []string{"provider"}, &document.Node{Kind: document.String, At: model.At, Text: provider})
	return put(model, []string{"model_id"}, &document.Node{Kind: document.String, At: model.At, Text: id})
}

// withProvider gives a model the provider that its id stands for. One that is not built in may serve any id, and stays.
func withProvider(model *document.Node) *document.Node {
	current, id := model.Get("provider"), model.Get("model_id")
	if current != nil && !slices.Contains(new(workspace.Config).ProviderNames(), current.Text) {
		return model
	}
	// What is wrong with the model is now a matter of the param.
	moved := *model
	moved.At = id.At
	if provider, bare, has := workspace.SplitModel(id.Text); has {
		return named(&moved, provider, bare)
	}
	if maker := workspace.MakerOf(id.Text); maker != "" {
		return named(&moved, maker, id.Text)
	}
	return &moved
}

// put changes nothing in place, since anchors share nodes.
func put(mapping *document.Node, steps []string, value *document.Node) *document.Node {
	if len(steps) > 1 {
		value = put(inside(mapping, steps[0]), steps[1:], value)
	}
	changed, field := *mapping, document.Field{Key: steps[0], At: value.At, Value: value}
	changed.Fields = slices.Clone(mapping.Fields)
	if i := slices.Index(mapping.Keys(), field.Key); i >= 0 {
		changed.Fields[i] = field
	} else {
		changed.Fields = append(changed.Fields, field)
	}
	return &changed
}

func asData(value *document.Node) *document.Node {
	return value.Changed(func(part *document.Node) { part.IsData = true })
}
