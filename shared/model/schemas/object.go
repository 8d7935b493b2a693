// Package schemas adapts JSON Schemas to what each provider accepts. What it
// returns only guides a model: values are checked against the original.
package schemas

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"agentforge/shared/jsonvalue"
)

// object is a JSON object that keeps the order of its keys, which models follow, and the digits of its numbers.
type object []field

type field struct {
	key   string
	value json.RawMessage
}

// parse reads an object. Anything else, such as the schema `true`, is an empty one.
func parse(data json.RawMessage) (o object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, _ := decoder.Token(); token != json.Delim('{') || !json.Valid(data) {
		return nil
	}
	for decoder.More() {
		var value json.RawMessage
		token, _ := decoder.Token()
		key, _ := token.(string)
		_ = decoder.Decode(&value) // the text is valid
		o = append(o, field{key, value})
	}
	return o
}

// MarshalJSON writes the keys in their order.
func (o object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, f := range o {
		members[i] = string(encode(f.key)) + ":" + string(f.value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func encode(value any) json.RawMessage {
	data, _ := jsonvalue.Encode(value) // only texts and pieces of valid JSON are passed
	return data
}

// read returns the value under key, or the zero value if it is missing or of another type.
func read[T any](o object, key string) (value T) {
	_ = json.Unmarshal(o.get(key), &value)
	return value
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(f field) bool { return f.key == key })
}

func (o object) get(key string) json.RawMessage {
	if i := o.index(key); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return o.index(key) >= 0 })
}

func (o object) with(key string, value any) object {
	changed, i := slices.Clone(o), o.index(key)
	if i < 0 {
		return append(changed, field{key, encode(value)})
	}
	changed[i].value = encode(value)
	return changed
}

func (o object) where(keep func(field) bool) object {
	return slices.DeleteFunc(slices.Clone(o), func(f field) bool { return !keep(f) })
}

func (o object) only(keys ...string) object {
	return o.where(func(f field) bool { return slices.Contains(keys, f.key) })
}

func (o object) without(keys ...string) object {
	return o.where(func(f field) bool { return !slices.Contains(keys, f.key) })
}

// renamed moves a keyword, unless the new one is taken.
func (o object) renamed(from, to string) object {
	if o.has(from) && !o.has(to) {
		o = o.with(to, o.get(from))
	}
	return o.without(from)
}

func (o object) types() []string {
	if one := read[string](o, "type"); one != "" {
		return []string{one}
	}
	return read[[]string](o, "type")
}

func (o object) is(kind string) bool { return slices.Contains(o.types(), kind) }

func (o object) properties() object { return parse(o.get("properties")) }
