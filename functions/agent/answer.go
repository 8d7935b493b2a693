package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"agentforge/shared/schema"
)

type candidate struct {
	value  any
	length int
	fenced bool
}

// readAnswer finds the JSON object in a model's reply, which may be fenced or
// have prose around it. The JSON decoder finds where an object ends, so a
// fence or a brace inside one of its strings does no harm.
func readAnswer(text string, wanted *schema.Schema) (any, error) {
	candidates, problem := findObjects(text)
	// An example or a remark in the prose is seldom fenced, and seldom the longest.
	rank := func(c candidate) int {
		if c.fenced {
			return c.length + len(text)
		}
		return c.length
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(rank(b), rank(a)) })
	for i, c := range candidates {
		err := wanted.Validate(c.value)
		if err == nil {
			return c.value, nil
		}
		if i == 0 {
			problem = err
		}
	}
	return nil, cmp.Or(problem, errors.New("there is no JSON object in it"))
}

// findObjects returns the outermost objects, and the first error in what looked like one.
func findObjects(text string) (found []candidate, problem error) {
	// A reasoning model on a compatible server thinks aloud first, and may draft answers there.
	if _, answer, thought := strings.Cut(text, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		text = answer
	}
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return found, problem
		}
		before := strings.ToLower(strings.TrimSpace(text[max(0, start-20):start]))
		text = text[start:]
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var value any
		err := decoder.Decode(&value)
		length := int(decoder.InputOffset())
		switch {
		case err == nil:
			found = append(found, candidate{value, length, strings.HasSuffix(before, "```") || strings.HasSuffix(before, "```json")})
		case strings.HasPrefix(strings.TrimSpace(text[1:]), `"`):
			// The answer itself is broken. An object inside it must not pass for it.
			problem, length = cmp.Or(problem, errors.New("its JSON is not valid: "+err.Error())), balancedLength(text)
		default:
			length = 1
		}
		text = text[length:]
	}
}

// balancedLength is how far it is to the brace that closes the first, or to the end.
func balancedLength(text string) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case inString && char == '\\':
			i++
		case char == '"':
			inString = !inString
		case !inString && char == '{':
			depth++
		case !inString && char == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
