package schemas

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// rewrite passes a schema through change, and then each schema inside the result.
func rewrite(schema object, change func(object) object) object {
	inner := func(data json.RawMessage) json.RawMessage { return encode(rewrite(parse(data), change)) }
	schema = slices.Clone(change(schema))
	for i, f := range schema {
		switch f.key {
		case "properties", "patternProperties", "$defs", "definitions":
			named := parse(f.value)
			for j := range named {
				named[j].value = inner(named[j].value)
			}
			schema[i].value = encode(named)
		case "anyOf", "oneOf", "allOf", "prefixItems":
			list := read[[]json.RawMessage](schema, f.key)
			for j := range list {
				list[j] = inner(list[j])
			}
			schema[i].value = encode(list)
		case "items", "additionalProperties", "not", "if", "then", "else":
			if parse(f.value) != nil {
				schema[i].value = inner(f.value)
			}
		}
	}
	return schema
}

// each visits a schema and those inside it.
func each(schema object, visit func(object)) {
	rewrite(schema, func(s object) object {
		visit(s)
		return s
	})
}

// resolve finds what a reference points to inside root.
func resolve(root object, ref string) (object, bool) {
	path := strings.Split(ref, "/")
	if path[0] != "#" {
		return nil, false
	}
	at, _ := root.MarshalJSON()
	for _, key := range path[1:] {
		var list []json.RawMessage
		if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(at, &list) == nil && i >= 0 && i < len(list) {
			at = list[i]
		} else {
			at = parse(at).get(strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
		}
	}
	return parse(at), at != nil
}

// recursiveRefs returns the references that lead back to themselves.
func recursiveRefs(root object) map[string]bool {
	refsIn := func(schema object) (refs []string) {
		each(schema, func(s object) {
			if ref := read[string](s, "$ref"); ref != "" {
				refs = append(refs, ref)
			}
		})
		return refs
	}
	next, recursive := map[string][]string{}, map[string]bool{}
	for _, ref := range refsIn(root) {
		if _, known := next[ref]; !known {
			target, _ := resolve(root, ref)
			next[ref] = refsIn(target.without("$defs"))
		}
	}
	for start := range next {
		reached := map[string]bool{}
		for queue := slices.Clone(next[start]); len(queue) > 0; queue = queue[1:] {
			if !reached[queue[0]] {
				reached[queue[0]] = true
				queue = append(queue, next[queue[0]]...)
			}
		}
		if reached[start] {
			recursive[start] = true
		}
	}
	return recursive
}

// modernise writes the forms of older drafts, and of careless generators, as draft 2020-12 does.
func modernise(root object) object {
	return rewrite(root.renamed("definitions", "$defs"), func(s object) object {
		if parts := read[[]json.RawMessage](s, "allOf"); len(parts) == 1 && parse(parts[0]).has("$ref") && !s.has("$ref") {
			s = s.without("allOf").with("$ref", parse(parts[0]).get("$ref"))
		}
		if name, old := strings.CutPrefix(read[string](s, "$ref"), "#/definitions/"); old {
			s = s.with("$ref", "#/$defs/"+name)
		}
		if read[[]json.RawMessage](s, "items") != nil {
			s = s.renamed("items", "prefixItems").without("additionalItems")
		}
		return s.without("$schema", "$id").where(func(f field) bool {
			switch value := string(f.value); f.key {
			case "const", "default":
				return true
			case "required", "exclusiveMinimum", "exclusiveMaximum":
				return value != "null" && value != "true" && value != "false"
			default:
				return value != "null"
			}
		})
	})
}
