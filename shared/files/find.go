package files

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentforge/shared/jsonvalue"
)

// Find returns, once each, the strings in a value at the places where its schema
// says format: file. Every branch of anyOf and oneOf counts, whether it matches or not.
func Find(schema json.RawMessage, value any) []string {
	root, err := jsonvalue.Decode(schema)
	if err != nil {
		return nil
	}
	f := finder{root: root, found: map[string]bool{}}
	f.visit([]any{root}, value)
	return f.ids
}

type finder struct {
	root  any
	ids   []string
	found map[string]bool
}

// visit takes all of a value's schemas at once, so that it comes to each value once, however they refer to each other.
func (f *finder) visit(schemas []any, value any) {
	applying := f.expand(schemas)
	if len(applying) == 0 {
		return
	}
	descend := func(child any, schemaOf func(parent map[string]any) any) {
		var children []any
		for _, parent := range applying {
			children = append(children, schemaOf(parent))
		}
		f.visit(children, child)
	}
	switch value := value.(type) {
	case string:
		if !f.found[value] && slices.ContainsFunc(applying, func(schema map[string]any) bool { return schema["format"] == "file" }) {
			f.ids, f.found[value] = append(f.ids, value), true
		}
	case []any:
		for i, item := range value {
			descend(item, func(parent map[string]any) any {
				return memberOr(parent["prefixItems"], strconv.Itoa(i), parent["items"])
			})
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			descend(value[key], func(parent map[string]any) any {
				return memberOr(parent["properties"], key, parent["additionalProperties"])
			})
		}
	}
}

// expand adds the schemas that those given refer to or combine.
func (f *finder) expand(pending []any) (applying []map[string]any) {
	followed := map[string]bool{}
	for i := 0; i < len(pending); i++ {
		schema, ok := pending[i].(map[string]any)
		if !ok {
			continue
		}
		applying = append(applying, schema)
		if ref, ok := schema["$ref"].(string); ok && !followed[ref] {
			pending, followed[ref] = append(pending, f.resolve(ref)), true
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			branches, _ := schema[keyword].([]any)
			pending = append(pending, branches...)
		}
	}
	return applying
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

func (f *finder) resolve(ref string) any {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	target := f.root
	for _, step := range steps[1:] {
		target = memberOr(target, unescapePointer.Replace(step), nil)
	}
	return target
}

func memberOr(container any, key string, fallback any) any {
	switch container := container.(type) {
	case map[string]any:
		if member, ok := container[key]; ok {
			return member
		}
	case []any:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(container) {
			return container[i]
		}
	}
	return fallback
}
