// Package detect finds personal data, injected instructions and copies of a prompt in a text.
// It is pure, and takes time in proportion to the text.
package detect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Span is a part of a text, in bytes, and what it was found to be.
type Span struct {
	Start, End int
	Kind       string
}

// Mark is what stands in place of a span.
func Mark(kind string) string { return "[redacted:" + kind + "]" }

// Redact replaces spans, which must be in order and apart, as this package returns them.
func Redact(text string, spans []Span) string {
	var redacted strings.Builder
	at := 0
	for _, span := range spans {
		redacted.WriteString(text[at:span.Start])
		redacted.WriteString(Mark(span.Kind))
		at = span.End
	}
	return redacted.String() + text[at:]
}

// Matches finds what a pattern matches.
func Matches(pattern *regexp.Regexp, kind, text string) (spans []Span) {
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		if match[1] > match[0] {
			spans = append(spans, Span{match[0], match[1], kind})
		}
	}
	return spans
}

// merged puts spans in order, and joins those that overlap.
func merged(spans []Span) (apart []Span) {
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range spans {
		if last := len(apart) - 1; last >= 0 && span.Start < apart[last].End {
			apart[last].End = max(apart[last].End, span.End)
		} else {
			apart = append(apart, span)
		}
	}
	return apart
}
