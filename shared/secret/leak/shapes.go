package leak

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// maxSecret bounds how far a pattern reads. The longest secrets are private keys.
const maxSecret = 16 << 10

// trigger is a text at which a rule is worth trying.
type trigger struct {
	start   string
	rule    *rule
	pattern func() *regexp.Regexp
}

// index finds the triggers by their first two bytes, so that a text is read once and most patterns are never compiled.
type index struct {
	groupOf [1 << 16]uint8
	groups  [][]trigger
}

func pair(a, b byte) uint16 { return uint16(a|0x20)<<8 | uint16(b|0x20) }

var triggers = sync.OnceValue(func() *index {
	x := &index{groups: make([][]trigger, 1)}
	for _, r := range slices.Concat(ownRules, gitleaksRules) {
		pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + r.pattern + `)`) })
		for start := range strings.FieldsSeq(r.starts) {
			group := &x.groupOf[pair(start[0], start[1])]
			if *group == 0 {
				*group, x.groups = uint8(len(x.groups)), append(x.groups, nil)
			}
			x.groups[*group] = append(x.groups[*group], trigger{start, &r, pattern})
		}
	}
	return x
})

// shapes yields the secrets that say by their form what they are.
func shapes(text string) iter.Seq[match] {
	return func(yield func(match) bool) {
		x := triggers()
		// refused keeps a rule from reading again what it has turned down, which could take quadratic time.
		refused := map[*rule]int{}
		for at := 0; at < len(text)-1; at++ {
			for _, t := range x.groups[x.groupOf[pair(text[at], text[at+1])]] {
				from := at - t.rule.lead
				if from < 0 || !startsWord(text, from) || !hasPrefixFold(text[at:], t.start) || from < refused[t.rule] {
					continue
				}
				m, found := t.try(text, from)
				if !found {
					refused[t.rule] = m.end
					continue
				}
				if !yield(m) {
					return
				}
				at = m.end - 1
				break
			}
		}
	}
}

func (t trigger) try(text string, from int) (m match, found bool) {
	pattern, window := t.pattern(), text[from:min(len(text), from+maxSecret)]
	if !t.rule.spaced {
		window, _, _ = strings.Cut(window, " ")
	}
	span := pattern.FindStringSubmatchIndex(window)
	if span == nil {
		return m, false
	}
	group := max(0, pattern.SubexpIndex("secret"))
	m = match{from + span[2*group], from + span[2*group+1], t.rule.kind}
	secret := text[m.start:m.end]
	if entropy(secret) <= t.rule.entropy || (t.rule.accept != nil && !t.rule.accept(secret)) || inEncodedData(text, m) {
		return m, false
	}
	// A key may have grown since its pattern was written.
	for m.end < len(text) && isAlphanumeric(text[m.end-1]) && isAlphanumeric(text[m.end]) {
		m.end++
	}
	return m, true
}

// startsWord also takes the end of an escape, such as \n or %20, for the end of a word.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at]) || !isAlphanumeric(text[at-1]) ||
		(at >= 2 && text[at-2] == '\\') || (at >= 3 && text[at-3] == '%') || (at >= 6 && text[at-6:at-4] == `\u`)
}

// inEncodedData reports whether a match is a chance stretch of base64, as of an image or a provider's signature.
func inEncodedData(text string, m match) bool {
	const reach, enough = 64, 32
	from, to := m.start, m.end
	for from > 0 && m.start-from < reach && isBase64(text[from-1]) {
		from--
	}
	for to < len(text) && to-m.end < reach && isBase64(text[to]) {
		to++
	}
	before, around := text[from:m.start], text[from:m.start]+text[m.end:to]
	// Paths and the names of variables are long too, but they have one case, and more separators.
	return before != "" && len(around) >= enough && count(around, isUpper)*5 >= len(around) && count(around, isAlphanumeric)*8 >= len(around)*7
}

// hasRandomPart tells a key from a name such as sk-learn-pipeline-for-2024: it has a long run that is no word.
func hasRandomPart(text string) bool {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-_./ ", r) || r > unicode.MaxASCII }) {
		digits, upper := count(part, isDigit), count(part, isUpper)
		// A quarter or more of a word's letters are vowels, also in a compound or in camel case.
		if count(part, isLetter) == len(part) && count(part, isVowel)*4 >= len(part) && upper*5 <= len(part) {
			continue
		}
		mixed := digits > 0 && digits < len(part)
		if len(part) >= 20 || (len(part) >= 10 && (digits >= 3 && (mixed || len(part) >= 16) || mixed && upper >= 2 || upper >= 4 && upper < len(part))) {
			return true
		}
	}
	return false
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, n := range counts {
		if n > 0 {
			share := float64(n) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func count(text string, is func(byte) bool) (n int) {
	for i := range len(text) {
		if is(text[i]) {
			n++
		}
	}
	return n
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool       { return isUpper(c &^ 0x20) }
func isVowel(c byte) bool        { return strings.IndexByte("aeiou", c|0x20) >= 0 }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '-' || c == '_' }
