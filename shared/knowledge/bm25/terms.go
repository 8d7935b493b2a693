package bm25

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// Stored segments hold the hashes of these terms, so a change to how they are made needs a new store.Format.

// unspaced are the scripts that put no spaces between words, or glue endings to them.
var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r, unspaced...))
}

// fold makes texts equal that differ in case, width, ligatures, or the accents of Latin and Greek.
func fold(text string) string {
	var base rune
	bare := strings.Map(func(r rune) rune {
		switch {
		case r == '\u00ad' || r == '\u200d' || r == '\u200c': // hints for typesetting, inside a word
			return -1
		case r <= unicode.MaxASCII || !unicode.Is(unicode.Mn, r):
			base = r
		case unicode.In(base, unicode.Latin, unicode.Greek, unicode.Arabic, unicode.Hebrew):
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(text))
	return strings.ReplaceAll(norm.NFC.String(bare), "ß", "ss")
}

// runs yields a text's words, and its stretches of unspaced script.
func runs(text string) iter.Seq2[string, bool] {
	return func(yield func(run string, isUnspaced bool) bool) {
		inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }
		for field := range strings.FieldsFuncSeq(fold(text), func(r rune) bool { return !inWord(r) }) {
			start, was := 0, false
			for at, r := range field {
				is := isUnspaced(r)
				if at > 0 && is != was {
					if !yield(field[start:at], was) {
						return
					}
					start = at
				}
				was = is
			}
			if !yield(field[start:], was) {
				return
			}
		}
	}
}

// pairs stand in for the words of unspaced script, which only a dictionary could find.
func pairs(characters []string) (terms []string) {
	for i := 1; i < len(characters); i++ {
		terms = append(terms, characters[i-1]+characters[i])
	}
	return terms
}

// stem lets refund find refunds and refunded. It leaves alone what cannot be English.
func stem(word string) string {
	const longest = 40
	if len(word) > longest || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	return english.Stem(word, true)
}

// termsOf returns what a text is found by. Stems remembers the words that were met before.
func termsOf(text string, stems map[string]string) (terms []string) {
	for run, isUnspaced := range runs(text) {
		if isUnspaced {
			characters := strings.Split(run, "")
			terms = append(append(terms, characters...), pairs(characters)...)
			continue
		}
		if stems[run] == "" {
			stems[run] = stem(run)
		}
		terms = append(terms, stems[run])
	}
	return terms
}

// queryTerms leaves out words such as "the", unless there are no others, so that a question which nothing answers finds nothing.
func queryTerms(query string) []string {
	var telling, common []string
	for run, isUnspaced := range runs(query) {
		switch characters := strings.Split(run, ""); {
		case isUnspaced:
			telling = append(telling, pairs(characters)...)
			// A Han character is often a word by itself; a letter of the other scripts seldom is.
			telling = append(telling, slices.DeleteFunc(characters, func(c string) bool { return c != run && !unicode.Is(unicode.Han, []rune(c)[0]) })...)
		case english.IsStopWord(run):
			common = append(common, stem(run))
		default:
			telling = append(telling, stem(run))
		}
	}
	if len(telling) == 0 {
		telling = common
	}
	return slices.Compact(slices.Sorted(slices.Values(telling)))
}
