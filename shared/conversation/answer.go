package conversation

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// candidate is something in a reply that is, or was meant to be, JSON.
type candidate struct {
	value  any
	broken error
	length int
	fenced bool
}

// findAnswer finds the JSON object in a model's reply, which may be fenced or
// have prose around it. The JSON decoder finds where an object ends, so a
// fence or a brace inside one of its strings does no harm.
func findAnswer(text string) (map[string]any, error) {
	// The answer is what is fenced, or else the longest. If that is wrong, an example in the prose must not pass for it.
	candidates := findCandidates(text)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.length, a.length) })
	if fenced := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.fenced }); len(fenced) > 0 {
		candidates = fenced
	}
	if len(candidates) == 0 {
		return nil, errors.New("there is no JSON object in it")
	}
	answer := candidates[0]
	if answer.broken != nil {
		return nil, errors.New("its JSON is not valid: " + answer.broken.Error())
	}
	object, isObject := answer.value.(map[string]any)
	if !isObject {
		return nil, errors.New("it is a list, not one object")
	}
	return object, nil
}

// opening matches the start of an object, also with a key that is badly quoted, or of a list of objects.
var opening = regexp.MustCompile(`(?:\[\s*)?\{\s*(?:["'}]|\w+\s*:)`)

// findCandidates returns only the outermost, so that a part of an answer is never taken for it.
func findCandidates(text string) (found []candidate) {
	// A reasoning model on a compatible server thinks aloud first, and may draft answers there.
	if _, answer, thought := strings.Cut(text, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		text = answer
	}
	for inFence := false; ; {
		match := opening.FindStringIndex(text)
		if match == nil {
			return found
		}
		before := strings.ToLower(strings.TrimSpace(text[max(0, match[0]-20):match[0]]))
		inFence = inFence != (strings.Count(text[:match[0]], "```")%2 == 1)
		next := candidate{fenced: inFence && (strings.HasSuffix(before, "```json") || strings.HasSuffix(before, "```"))}
		text = text[match[0]:]
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		next.broken = decoder.Decode(&next.value)
		if next.length = int(decoder.InputOffset()); next.broken != nil {
			next.length = balancedLength(text)
		}
		found, text = append(found, next), text[next.length:]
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
