package jsonvalue

import "strings"

// SoleText returns the text that a value is, or that is the only field of an object, under the name text.
func SoleText(value any) (text string, is bool) {
	if fields, _ := value.(map[string]any); len(fields) == 1 {
		value = fields["text"]
	}
	text, is = value.(string)
	return text, is
}

// Structured returns the object or list that a text spells out, also in a Markdown fence, or else the text.
func Structured(text string) any {
	bare := strings.TrimSpace(text)
	if inside, fenced := strings.CutPrefix(bare, "```"); fenced {
		bare = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inside, "json"), "```"))
	}
	if strings.IndexAny(bare, "{[") == 0 {
		if value, err := Decode([]byte(bare)); err == nil {
			return value
		}
	}
	return text
}
