package schemas

import (
	"encoding/json"
	"slices"
)

// geminiKeywords lists what Gemini reads in a schema of each type, besides those that any schema may have.
var geminiKeywords = map[string][]string{
	"object":  {"properties", "required", "additionalProperties"},
	"array":   {"items", "prefixItems", "minItems", "maxItems"},
	"string":  {"format"},
	"number":  {"minimum", "maximum"},
	"integer": {"minimum", "maximum"},
}

// forGemini widens a schema to Gemini's subset.
func forGemini(root object) object {
	recursive := recursiveRefs(root)
	known := []string{"$defs", "type", "title", "description", "enum", "anyOf"}
	for _, keywords := range geminiKeywords {
		known = append(known, keywords...)
	}
	subset := rewrite(root, func(s object) object {
		if s.has("$ref") && !recursive[read[string](s, "$ref")] {
			return s.only("$ref", "$defs")
		}
		if s.has("const") {
			s = s.with("enum", []json.RawMessage{s.get("const")})
		}
		if slices.ContainsFunc(read[[]any](s, "enum"), isNeitherTextNorNumber) {
			s = s.without("enum")
		}
		if s.has("patternProperties") {
			s = s.without("additionalProperties") // it would forbid the keys that the patterns allowed
		}
		properties := s.properties()
		if required := read[[]string](s, "required"); required != nil {
			s = s.with("required", slices.DeleteFunc(required, func(name string) bool { return !properties.has(name) }))
		}
		return splitTypes(s.renamed("oneOf", "anyOf").only(known...))
	})
	// A reference may have pointed into what is now gone.
	return rewrite(subset, func(s object) object {
		if _, found := resolve(subset, read[string](s, "$ref")); !found {
			return s.without("$ref")
		}
		return s
	})
}

func isNeitherTextNorNumber(value any) bool {
	switch value.(type) {
	case string, float64:
		return false
	}
	return true
}

// splitTypes turns a list of types into alternatives.
func splitTypes(s object) object {
	kinds := read[[]string](s, "type")
	if kinds == nil {
		return s
	}
	if s.has("anyOf") {
		return s.without("type")
	}
	alternatives := make([]object, len(kinds))
	for i, kind := range kinds {
		alternatives[i] = append(object{}.with("type", kind), s.only(geminiKeywords[kind]...)...)
	}
	return s.only("$defs", "title", "description", "enum").with("anyOf", alternatives)
}
