package schema

import (
	"encoding/json"
	"strings"
)

// Sample makes up a small value for the schema. It fits a plain one, but heeds no pattern, format or $ref.
func (s *Schema) Sample() any { return sampleOf(s.document) }

func sampleOf(schema any) any {
	keywords, _ := schema.(map[string]any)
	for _, key := range []string{"const", "default"} {
		if value, has := keywords[key]; has {
			return value
		}
	}
	if value := first(keywords, "enum", "examples"); value != nil {
		return value
	}
	if alternative := first(keywords, "anyOf", "oneOf"); alternative != nil {
		return sampleOf(alternative)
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
			return []any{sampleOf(keywords["items"])}
		}
		return []any{}
	}
	fields := map[string]any{}
	properties, _ := keywords["properties"].(map[string]any)
	for name, property := range properties {
		fields[name] = sampleOf(property)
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
