package secret

import (
	"encoding/json"
	"strings"

	"agentforge/shared/jsonvalue"
)

// EditJSON passes every key, string and long whole number of valid JSON through change, with the key that it stands under.
// All that change leaves alone stays byte for byte, in its order.
func EditJSON(data string, change func(key, text string) string) string {
	var out strings.Builder
	done, key := 0, ""
	for at := 0; at < len(data); {
		end, text := token(data, at)
		isKey := text != "" && strings.HasPrefix(strings.TrimLeft(data[end:], " \t\r\n"), ":")
		if isKey || data[at] != '"' && strings.IndexByte(" \t\r\n:", data[at]) < 0 {
			key = ""
		}
		if text != "" {
			if changed := change(key, text); changed != text {
				out.WriteString(data[done:at])
				out.WriteString(jsonvalue.Quote(changed))
				done = end
			}
		}
		if at = end; isKey {
			key = text
		}
	}
	if done == 0 {
		return data
	}
	return out.String() + data[done:]
}

// token reads the string or the number at an offset, or else one byte. Its text is empty if it cannot be a secret.
func token(data string, at int) (end int, text string) {
	if data[at] != '"' {
		end = len(data) - len(strings.TrimLeft(data[at:], "0123456789+-.eE"))
		if number := data[at:end]; len(number) >= MinRedacted && strings.Trim(number, "0123456789") == "" {
			return end, number
		}
		return max(end, at+1), ""
	}
	escaped := false
	for end = at + 1; data[end] != '"'; end++ {
		if data[end] == '\\' {
			escaped = true
			end++
		}
	}
	if text = data[at+1 : end]; escaped {
		_ = json.Unmarshal([]byte(data[at:end+1]), &text) // the JSON is valid
	}
	return end + 1, text
}
