// Package passage splits a document into the pieces that a search returns.
package passage

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"agentforge/shared/jsonvalue"
)

// MaxBytes is the size of the largest passage: a few paragraphs, or about 300 tokens.
const MaxBytes = 1200

// Passage is a stretch of a document, as it was written.
type Passage struct {
	// Section is the Markdown headings above it, outermost first.
	Section string `json:"section,omitempty"`
	Line    int    `json:"line" doc:"Where it starts, from 1."`
	Text    string `json:"text"`
}

// Split cuts at every heading, and then where a text that is too long breaks best.
func Split(text string) (passages []Passage) {
	for _, s := range sections(text) {
		for line, rest := s.Line, s.Text; rest != ""; {
			piece := rest[:breakPoint(rest)]
			if trimmed := strings.TrimSpace(piece); trimmed != "" {
				passages = append(passages, Passage{s.Section, line + strings.Count(piece[:strings.Index(piece, trimmed)], "\n"), trimmed})
			}
			line, rest = line+strings.Count(piece, "\n"), rest[len(piece):]
		}
	}
	return passages
}

var heading = regexp.MustCompile(`^(#{1,6})[ \t]+(.*\S)`)

// sections keeps a heading that has no text of its own with the section that follows.
func sections(text string) (all []Passage) {
	const longestTitle = 80
	var titles [6]string
	current, start, offset, number := Passage{Line: 1}, 0, 0, 0
	inCode, hasBody := false, false
	for line := range strings.Lines(text) {
		if number++; strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			inCode = !inCode
		}
		if match := heading.FindStringSubmatch(line); match == nil || inCode {
			hasBody = hasBody || strings.TrimSpace(line) != ""
		} else {
			if hasBody {
				current.Text = text[start:offset]
				all, current, start, hasBody = append(all, current), Passage{Line: number}, offset, false
			}
			level := len(match[1]) - 1
			clear(titles[level:])
			titles[level] = jsonvalue.Shorten(match[2], longestTitle)
			current.Section = joined(titles[:level+1])
		}
		offset += len(line)
	}
	current.Text = text[start:]
	return append(all, current)
}

func joined(titles []string) (path string) {
	for _, title := range titles {
		if title != "" {
			path += " > " + title
		}
	}
	return strings.TrimPrefix(path, " > ")
}

// breaks are the places to cut, best first: paragraphs, sentences, lines, words.
var breaks = [][]string{{"\n\n", "\n\r\n"}, {". ", ".\n", "? ", "! ", "。", "？", "！", "। "}, {"\n"}, {" ", "，", "、"}}

// breakPoint is the length of a text's first passage.
func breakPoint(text string) int {
	if len(text) <= MaxBytes {
		return len(text)
	}
	for _, marks := range breaks {
		best := 0
		for _, mark := range marks {
			if at := strings.LastIndex(text[:MaxBytes], mark); at >= MaxBytes/3 {
				best = max(best, at+len(mark))
			}
		}
		if best > 0 {
			return best
		}
	}
	end := MaxBytes
	for end > MaxBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
