package notify

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	ellipsis = "…"
	// These two are invisible, but Persian, the Indic scripts and emoji are spelled with them.
	nonJoiner, joiner = '\u200c', '\u200d'
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// visible leaves one kind of line break, and spells out the characters that
// hide or reorder text. Dropping them would show a value other than the one approved.
func visible(text string) string {
	var out strings.Builder
	for _, r := range lineBreaks.Replace(text) {
		if unicode.In(r, unicode.Cc, unicode.Cf) && r != '\n' && r != '\t' && r != joiner && r != nonJoiner {
			fmt.Fprintf(&out, "[U+%04X]", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(visible(text)), " ") }

// cut keeps text within limit, mark included. It counts UTF-16 units, the stricter reading of Slack's "characters".
func cut(text string, limit int) string {
	length, end := 0, 0
	for offset, r := range text {
		if length < limit {
			end = offset
		}
		if length += utf16.RuneLen(r); length > limit {
			return text[:end] + ellipsis
		}
	}
	return text
}

const maxName = 80

// name is a short text on one line.
func name(text string) string { return cut(oneLine(text), maxName) }
