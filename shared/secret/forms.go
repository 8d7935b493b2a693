package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"agentforge/shared/jsonvalue"
)

// MinRedacted leaves placeholder keys such as "test" alone, which would mangle ordinary text.
const MinRedacted = 8

// formsOf lists the ways in which servers and programs echo a value.
func formsOf(value string) []string {
	hexed := hex.EncodeToString([]byte(value))
	forms := append(base64Forms(value), value, strings.TrimSpace(value), url.QueryEscape(value), url.PathEscape(value), hexed, strings.ToUpper(hexed))
	for _, form := range slices.Clone(forms) {
		plain, _ := jsonvalue.Encode(form) // a string always encodes
		forHTML, _ := json.Marshal(form)
		for _, quoted := range []string{string(plain), string(forHTML)} {
			quoted = quoted[1 : len(quoted)-1]
			forms = append(forms, quoted, strings.ReplaceAll(quoted, "/", `\/`))
		}
	}
	// A driver names the password of a connection string alone, and a log keeps only the last lines of a key.
	if address, err := url.Parse(value); err == nil {
		password, _ := address.User.Password()
		forms = append(forms, password)
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 2*MinRedacted && !strings.Contains(line, " ") {
			forms = append(forms, line)
		}
	}
	return slices.DeleteFunc(forms, func(form string) bool { return len(form) < MinRedacted })
}

// base64Forms also finds a value inside a longer text that was encoded, as in Basic authentication.
// It may start at any of three offsets there, and the characters at its ends depend on its neighbours.
func base64Forms(value string) (forms []string) {
	const lineLength = 76
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(value))
		forms = append(forms, whole, strings.TrimRight(whole, "="))
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			inner := encoded[(offset*8+5)/6 : (offset+len(value))*8/6]
			if forms = append(forms, inner); offset == 0 {
				for line := range slices.Chunk([]byte(inner), lineLength) {
					forms = append(forms, string(line))
				}
			}
		}
	}
	return forms
}
