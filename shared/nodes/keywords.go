package nodes

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentforge/shared/document"
)

// LowerKeywords puts a route for each entry of keywords before the conditions.
func (r *Router) LowerKeywords(d document.Decoder) {
	if r.Keywords == nil || !d.Expect("keywords", r.Keywords, document.Map) {
		return
	}
	var routes []Route
	for _, field := range r.Keywords.Fields {
		route, what := Route{At: field.At, Name: field.Key, Keywords: []string{}}, "the keywords of "+field.Key
		if field.Value.IsScalar() {
			route.Keywords = []string{field.Value.Text}
		} else if d.Decode(what, field.Value, &route.Keywords); field.Value.Kind == document.List && len(route.Keywords) == 0 {
			d.Error(field.At, "missing_setting", fmt.Sprintf("the route %q has no keywords", field.Key), "list them, or remove it")
		}
		for _, keyword := range route.Keywords {
			if fold(keyword) == "" || field.Key == "" {
				d.Error(field.At, "invalid_value", "a route's name or one of its keywords is empty", "fill it in, or remove it")
			}
		}
		routes = append(routes, route)
	}
	r.Conditions = append(routes, r.Conditions...)
}

func (r *Router) checkKeywords(c Check) {
	switch {
	case r.Keywords != nil && (r.FansOut() || r.Calls() == CallsModel):
		c.Error(r.Keywords.At, "invalid_value", "only a conditional router has keywords", "remove them, or routing_mode")
	case r.Keywords != nil && r.Text.Template == nil:
		c.Error(r.Keywords.At, "missing_setting", "the router has keywords, but no text to look for them in", `add it, such as text: "{{input.text}}"`)
	case r.Keywords == nil && r.Text.Template != nil:
		c.Warn(r.Text.At, "no_effect", "the router has a text, but no keywords to look for in it", "add keywords, or remove it")
	}
}

// ByKeyword returns the first route with a keyword that stands in the text as a word or phrase, whatever its case and spacing; or "".
func (r *Router) ByKeyword(text string) (route, keyword string) {
	text = fold(text)
	for _, route := range r.Conditions {
		for _, keyword := range route.Keywords {
			if hasWord(text, fold(keyword)) {
				return route.Name, keyword
			}
		}
	}
	return "", ""
}

func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func hasWord(text, word string) bool {
	for from := 0; ; {
		found := strings.Index(text[from:], word)
		if found < 0 {
			return false
		}
		start := from + found
		if !runTogether(text[:start], word) && !runTogether(word, text[start+len(word):]) {
			return true
		}
		from = start + 1
	}
}

// runTogether reports whether the end of one text and the start of the next are parts of one word.
func runTogether(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return inWord(last) && inWord(first)
}

// inWord is false in the scripts that put no space around a word, where a keyword may stand anywhere.
func inWord(char rune) bool {
	return unicode.In(char, unicode.L, unicode.N, unicode.M) &&
		!unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
