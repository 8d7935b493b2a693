package detect

import (
	"hash/maphash"
	"iter"
	"unicode"
)

// fewestWords is the shortest prompt that can be told from ordinary speech.
const fewestWords = 3

// Prompts finds copies of parts of some prompts, whatever their case and punctuation.
type Prompts struct {
	// runs has the hashes of their runs of words, by length.
	runs map[int]map[uint64]bool
}

// NewPrompts looks for so many words in a row, or for all of a shorter prompt.
func NewPrompts(prompts []string, inARow int) Prompts {
	p := Prompts{map[int]map[uint64]bool{}}
	for _, prompt := range prompts {
		words := wordsOf(fold(prompt).text)
		length := min(inARow, len(words))
		if length < fewestWords {
			continue
		}
		if p.runs[length] == nil {
			p.runs[length] = map[uint64]bool{}
		}
		for _, hash := range runsOf(words, length) {
			p.runs[length][hash] = true
		}
	}
	return p
}

// Copies finds the parts of a text that repeat a prompt.
func (p Prompts) Copies(text string) []Span {
	f := fold(text)
	words := wordsOf(f.text)
	var spans []Span
	for length, known := range p.runs {
		for first, hash := range runsOf(words, length) {
			if known[hash] {
				spans = append(spans, Span{words[first].start, words[first+length-1].end, "system_prompt"})
			}
		}
	}
	return f.unfold(spans)
}

type word struct {
	start, end int
	hash       uint64
}

var wordSeed = maphash.MakeSeed()

// wordsOf takes each character for a word in the scripts that have no spaces.
func wordsOf(text string) (words []word) {
	start, alone := -1, false
	for at, char := range text + " " {
		inWord, single := unicode.IsLetter(char) || unicode.IsDigit(char), char > unicode.MaxLatin1 && unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if start >= 0 && (!inWord || single || alone) {
			words, start = append(words, word{start, at, maphash.String(wordSeed, text[start:at])}), -1
		}
		if inWord && start < 0 {
			start, alone = at, single
		}
	}
	return words
}

// runsOf yields the first word and the hash of each run of so many words.
func runsOf(words []word, length int) iter.Seq2[int, uint64] {
	const prime = 1099511628211
	return func(yield func(int, uint64) bool) {
		for first := 0; first+length <= len(words); first++ {
			var hash uint64
			for _, each := range words[first : first+length] {
				hash = hash*prime + each.hash
			}
			if !yield(first, hash) {
				return
			}
		}
	}
}
