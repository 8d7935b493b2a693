package schemas

import (
	"encoding/json"
	"slices"
	"strings"

	"agentforge/shared/workspace"
)

// ForAnswer adapts the schema of an answer. It returns nil if the provider is
// better not given one, and strict if OpenAI can be asked to enforce it.
func ForAnswer(api workspace.API, schema json.RawMessage) (adapted json.RawMessage, strict bool) {
	if schema == nil || api == workspace.ChatCompletionsAPI {
		return schema, false // compatible servers take whole schemas, and each enforces what it can
	}
	root := rewrite(modernise(parse(schema)), withImpliedType)
	if read[string](root, "type") != "object" || root.has("$ref", "anyOf", "oneOf", "allOf", "not", "enum") {
		return nil, false
	}
	if api == workspace.GoogleAPI {
		if len(root.properties()) == 0 || len(recursiveRefs(root)) > 0 {
			return nil, false
		}
		return encode(forGemini(root)), false
	}
	closed, size, fits := closeObjects(root, api == workspace.ResponsesAPI)
	switch {
	case api == workspace.AnthropicAPI && fits && size.optional <= 24 && size.unions <= 16 && len(recursiveRefs(closed)) == 0:
		return encode(closed), false
	case api == workspace.AnthropicAPI:
		return nil, false
	case fits && size.optional == 0 && size.properties <= 5000 && size.enumValues <= 250 && depth(closed, closed, 0) <= deepest:
		return encode(closed), true
	}
	return ForTool(api, schema), false
}

// size counts what providers limit. OpenAI allows 1,000 enum values, but limits their length from 250 on.
type size struct{ properties, optional, unions, enumValues int }

var (
	structure = []string{"$defs", "$ref", "type", "title", "description", "enum", "const", "anyOf", "items", "properties", "required", "format"}
	bounds    = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"}
	formats   = []string{"date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
	// shaping lists the keywords without which a grammar could forbid every valid answer.
	shaping = []string{"allOf", "not", "if", "prefixItems", "patternProperties", "dependentSchemas", "minProperties"}
)

// closeObjects writes a schema for constrained decoding, where an object has only the keys that it lists.
// It does not fit if that would keep the model from giving something that the author asked for.
func closeObjects(root object, keepBounds bool) (closed object, counted size, fits bool) {
	kept := structure
	if keepBounds {
		kept = slices.Concat(structure, bounds)
	}
	fits = true
	closed = rewrite(root, func(s object) object {
		fits = fits && !s.has(shaping...) && (!s.has("anyOf") || !s.has("oneOf"))
		if s.has("$ref") {
			ref := read[string](s, "$ref")
			_, found := resolve(root, ref)
			fits = fits && found && (ref == "#" || strings.HasPrefix(ref, "#/$defs/") && strings.Count(ref, "/") == 2) && !s.has("properties")
			return s.only("$ref")
		}
		extra := string(s.get("additionalProperties"))
		s = s.renamed("oneOf", "anyOf").only(kept...)
		if !slices.Contains(formats, read[string](s, "format")) {
			s = s.without("format")
		}
		fits = fits && s.has("type") != s.has("anyOf") && s.is("array") == (parse(s.get("items")) != nil) && s.is("object") == s.has("properties")
		fits = fits && (!s.has("enum", "const") || (!s.is("object") && !s.is("array")))
		counted.enumValues += len(read[[]any](s, "enum"))
		if s.has("anyOf") || len(s.types()) > 1 {
			counted.unions++
		}
		if !s.is("object") {
			return s
		}
		properties, required := s.properties(), read[[]string](s, "required")
		fits = fits && (extra == "false" || extra == "" && len(properties) > 0) && len(properties.only(required...)) == len(required)
		counted.properties += len(properties)
		counted.optional += len(properties) - len(required)
		return s.with("required", append([]string{}, required...)).with("additionalProperties", false)
	})
	return closed, counted, fits
}

// withImpliedType states the type that an author left out as obvious.
func withImpliedType(s object) object {
	switch values := read[[]any](s, "enum"); {
	case s.has("type"):
	case s.has("properties"):
		return s.with("type", "object")
	case s.has("items"):
		return s.with("type", "array")
	case len(values) > 0 && !slices.ContainsFunc(values, isNoText), read[string](s, "const") != "":
		return s.with("type", "string")
	}
	return s
}

func isNoText(value any) bool {
	_, text := value.(string)
	return !text
}

// deepest is how many levels OpenAI allows in a strict schema.
const deepest = 10

// depth measures a closed schema that lies below so many levels. It stops once past deepest, so also in a recursion.
func depth(root, schema object, above int) int {
	inner := read[[]json.RawMessage](schema, "anyOf")
	if target, found := resolve(root, read[string](schema, "$ref")); found {
		inner = append(inner, encode(target))
	}
	for _, f := range append(schema.properties(), schema.only("items")...) {
		inner = append(inner, f.value)
	}
	most := above
	for _, part := range inner {
		if most > deepest {
			break
		}
		most = max(most, depth(root, parse(part), above+1))
	}
	return most
}
