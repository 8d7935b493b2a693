package schemas

import (
	"bytes"
	"encoding/json"
	"slices"

	"agentforge/shared/workspace"
)

// ForTool adapts the parameters of a tool, whoever wrote them. It may allow more than the original does.
func ForTool(api workspace.API, parameters json.RawMessage) json.RawMessage {
	original := modernise(parse(parameters))
	root := flatten(original, original, map[string]bool{})
	root = root.without("enum", "const", "not", "if", "then", "else").with("type", "object").with("properties", root.properties())
	adapted := rewrite(root, func(s object) object {
		if _, found := resolve(root, read[string](s, "$ref")); !found {
			s = s.without("$ref")
		}
		if s.is("array") && !s.has("items") {
			s = s.with("items", object{})
		}
		return s
	})
	if api == workspace.GoogleAPI {
		adapted = forGemini(adapted)
	}
	return encode(adapted)
}

// flatten makes one object of a schema that is a reference or a combination, which no provider takes at the root.
func flatten(root, schema object, entered map[string]bool) object {
	flat := schema.without("$ref", "allOf", "anyOf", "oneOf")
	required := read[[]string](schema, "required")
	absorb := func(part object) []string {
		part = flatten(root, part, entered)
		flat = flat.with("properties", unite(flat.properties(), part.properties()))
		return read[[]string](part, "required")
	}
	if ref := read[string](schema, "$ref"); ref != "" && !entered[ref] {
		entered[ref] = true
		target, _ := resolve(root, ref)
		required = append(required, absorb(target)...)
	}
	for _, part := range read[[]json.RawMessage](schema, "allOf") {
		required = append(required, absorb(parse(part))...)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		var inAll []string
		for i, alternative := range read[[]json.RawMessage](schema, keyword) {
			if names := absorb(parse(alternative)); i == 0 {
				inAll = names
			} else {
				inAll = slices.DeleteFunc(inAll, func(name string) bool { return !slices.Contains(names, name) })
			}
		}
		required = append(required, inAll...)
	}
	if len(required) > len(read[[]string](schema, "required")) {
		flat = flat.with("required", slices.Compact(slices.Sorted(slices.Values(required))))
	}
	return flat
}

// unite adds properties. One that both sides describe, each in its own way, may be either.
func unite(properties, more object) object {
	for _, f := range more {
		switch known := properties.get(f.key); {
		case known == nil:
			properties = properties.with(f.key, f.value)
		case !bytes.Equal(known, f.value):
			properties = properties.with(f.key, object{}.with("anyOf", []json.RawMessage{known, f.value}))
		}
	}
	return properties
}
