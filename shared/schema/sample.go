package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Sample makes up a small value for the schema. It fits a plain one, but heeds no pattern or format.
func (s *Schema) Sample() any { return (&sampler{root: s.document, refsLeft: 200}).of(s.document) }

type sampler struct {
	root any
	// entered holds the references being followed, which cuts a recursive schema. refsLeft cuts one that fans out.
	entered  []string
	refsLeft int
}

func (s *sampler) follow(ref string) any {
	if s.refsLeft--; s.refsLeft < 0 || slices.Contains(s.entered, ref) || !strings.HasPrefix(ref, "#/") {
		return nil
	}
	s.entered = append(s.entered, ref)
	defer func() { s.entered = s.entered[:len(s.entered)-1] }()
	return s.of(lookUp(s.root, ref))
}

func (s *sampler) of(schema any) any {
	keywords, _ := schema.(map[string]any)
	for _, key := range []string{"const", "default"} {
		if value, has := keywords[key]; has {
			return value
		}
	}
	if value := first(keywords, "enum", "examples"); value != nil {
		return value
	}
	if ref, has := keywords["$ref"].(string); has {
		return s.follow(ref)
	}
	if alternative := first(keywords, "anyOf", "oneOf"); alternative != nil {
		return s.of(alternative)
	}
	kind := keywords["type"]
	if listed := first(keywords, "type"); listed != nil {
		kind = listed
	}
	switch kind {
	case "string":
		return strings.Repeat("x", max(count(keywords["minLength"]), 1))
	case "number", "integer":
		if lowest := keywords["minimum"]; lowest != nil {
			return lowest
		}
		return json.Number("1")
	case "boolean":
		return true
	case "null":
		return nil
	case "array":
		if count(keywords["minItems"]) > 0 {
			return []any{s.of(keywords["items"])}
		}
		return []any{}
	}
	fields := map[string]any{}
	properties, _ := keywords["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if value := s.of(properties[name]); value != nil || slices.Contains(texts(keywords["required"]), name) {
			fields[name] = value
		}
	}
	return fields
}

// first returns the first item under one of the keys, or nil.
func first(keywords map[string]any, keys ...string) any {
	for _, key := range keys {
		if items, _ := keywords[key].([]any); len(items) > 0 {
			return items[0]
		}
	}
	return nil
}

// count is bounded, so that a schema cannot ask for a huge sample.
func count(value any) int {
	number, _ := value.(json.Number)
	whole, _ := number.Int64()
	return int(min(whole, 1000))
}
