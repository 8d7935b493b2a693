package detect

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// folded is a text as it reads: in lower case, without invisible characters, with ASCII for the
// characters that only look different, and with the escapes of JSON and of URLs undone.
type folded struct {
	text string
	// origin has, for each byte and for the end, its place in the text as it was.
	origin []int32
}

const (
	firstTag, lastTag   = 0xE0020, 0xE007E // ASCII that no font shows, and that models read
	firstWide, lastWide = 0xFF01, 0xFF5E
)

func fold(text string) folded {
	plain, origin := make([]byte, 0, len(text)), make([]int32, 0, len(text)+1)
	for at := 0; at < len(text); {
		char, size := unescape(text[at:])
		if char = plainForm(char); char >= 0 {
			for plain = utf8.AppendRune(plain, char); len(origin) < len(plain); {
				origin = append(origin, int32(at))
			}
		}
		at += size
	}
	return folded{string(plain), append(origin, int32(len(text)))}
}

func unescape(text string) (char rune, size int) {
	switch {
	case text[0] == '\\' && len(text) > 1:
		if i := strings.IndexByte(`nrt\"`, text[1]); i >= 0 {
			return rune("\n\r\t\\\""[i]), 2
		}
		if len(text) >= 6 && text[1] == 'u' {
			if code, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
				return rune(code), 6
			}
		}
	case strings.HasPrefix(text, "%40"):
		return '@', 3
	}
	return utf8.DecodeRuneInString(text)
}

// plainForm is -1 for a character that is not seen.
func plainForm(char rune) rune {
	switch {
	case char < utf8.RuneSelf:
	case char >= firstTag && char <= lastTag:
		char += ' ' - firstTag
	case char >= firstWide && char <= lastWide:
		char += '!' - firstWide
	case char == '’':
		return '\''
	case unicode.Is(unicode.Cf, char):
		return -1
	case unicode.Is(unicode.Zs, char):
		return ' '
	case unicode.Is(unicode.Pd, char):
		return '-'
	}
	return unicode.ToLower(char)
}

// unfold turns spans of the folded text into spans of the text as it was.
func (f folded) unfold(spans []Span) []Span {
	for i, span := range spans {
		spans[i].Start, spans[i].End = int(f.origin[span.Start]), int(f.origin[span.End])
	}
	return merged(spans)
}

func isDigit(char byte) bool  { return char >= '0' && char <= '9' }
func isLetter(char byte) bool { return char >= 'a' && char <= 'z' }
func isAlnum(char byte) bool  { return isDigit(char) || isLetter(char) }

// byteAt is 0 outside the text.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

// window bounds what is looked at from one place, which is what keeps the time linear.
func window(text string, from, size int) string { return text[from:min(from+size, len(text))] }
