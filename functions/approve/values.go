package approve

import (
	"encoding/json"
	"maps"
	"slices"

	"agentforge/shared/jsonvalue"
)

// value is one thing that the person looks at. It is shown whole, since an approval covers what it showed.
type value struct{ Label, Text string }

// valuesOf opens objects up, so that a text reads as one, with its line breaks.
func valuesOf(shown json.RawMessage) (values []value) {
	const deepest = 3
	var add func(label string, content any, depth int)
	add = func(label string, content any, depth int) {
		fields, _ := content.(map[string]any)
		if len(fields) == 0 || depth == deepest {
			values = append(values, value{label, readable(content)})
			return
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			path := key
			if depth > 0 {
				path = label + "." + key
			}
			add(path, fields[key], depth+1)
		}
	}
	if content, err := jsonvalue.Decode(shown); err == nil && jsonvalue.Text(content) != "{}" {
		add("", content, 0)
	}
	return values
}

func readable(content any) string {
	if text, isText := content.(string); isText {
		return text
	}
	return jsonvalue.Indented(content)
}
