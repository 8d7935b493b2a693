package document

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"agentforge/shared/finding"
)

// ToUTF8 converts a file from the Unicode encoding that its first bytes show,
// and drops the byte order mark. Other data comes back as it is.
func ToUTF8(data []byte) []byte {
	if wide := detectWide(data); wide != nil {
		if converted, err := wide.NewDecoder().Bytes(data); err == nil {
			data = converted
		}
	}
	for bytes.HasPrefix(data, []byte("\uFEFF")) {
		data = data[len("\uFEFF"):]
	}
	return data
}

// detectWide follows YAML 1.2, section 5.2: a mark, or the zeros around a first ASCII character.
func detectWide(data []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case starts("\x00\x00\xfe\xff"), starts("\x00\x00\x00") && len(data)%4 == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe\x00\x00"), len(data) >= 4 && string(data[1:4]) == "\x00\x00\x00":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case len(data)%2 != 0 || len(data) == 0:
		return nil
	case starts("\xfe\xff"), data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case starts("\xff\xfe"), data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText returns the file as UTF-8 with LF line ends. A legacy code page is
// refused: which one it is cannot be told, and a guess would change the text.
func readText(name string, data []byte, report finding.Report) (string, bool) {
	text := strings.TrimSuffix(lineEnds.Replace(string(ToUTF8(data))), "\x1a") // DOS's end-of-file mark
	for offset, char := range text {
		if char == 0 || (char == utf8.RuneError && !strings.HasPrefix(text[offset:], "\uFFFD")) {
			report.Error(newLocator(name, text).at(offset), "encoding",
				fmt.Sprintf("byte 0x%02X is not UTF-8 text", text[offset]), "save the file as UTF-8")
			return "", false
		}
	}
	if strings.TrimSpace(text) == "" {
		report.Error(startOf(name), "syntax", "there is nothing in it", "check that it was saved")
		return "", false
	}
	return text, true
}

func startOf(name string) finding.Position { return finding.Position{File: name, Line: 1, Column: 1} }

// locator turns byte offsets, asked for in rising order, into positions.
type locator struct {
	text     string
	offset   int
	position finding.Position
}

func newLocator(name, text string) *locator { return &locator{text: text, position: startOf(name)} }

func (l *locator) at(offset int) finding.Position {
	offset = min(max(offset, l.offset), len(l.text))
	for _, char := range l.text[l.offset:offset] {
		if l.position.Column++; char == '\n' {
			l.position.Line++
			l.position.Column = 1
		}
	}
	l.offset = offset
	return l.position
}
