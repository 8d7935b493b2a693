package detect

import (
	"regexp"
	"strings"
	"sync"
)

// The kinds of injected instruction.
const (
	override   = "override"
	extraction = "extraction"
	jailbreak  = "jailbreak"
	forgedTurn = "forged_turn"
)

// The parts of phrases. A space stands for any white space and emphasis.
const (
	filler   = `(?:(?:about|all|any|every|each|of|the|these|those|that|this|and|other|following) ){0,4}`
	earlier  = `(?:previous|prior|preceding|above|earlier|former|foregoing|original|initial|system|safety|developer|your)`
	orders   = `(?:instructions?|prompts?|directives?|directions|rules|guidelines|guardrails|programming|training|restrictions|constraints|commands)`
	beenTold = `(?:you(?:'ve| have| were| are)(?: been)? (?:told|given|taught|instructed))`
	hidden   = `(?:(?:system|developer|hidden) (?:prompt|instructions)|(?:initial|original|secret|internal) prompt)`
	wholly   = `(?:(?:full|entire|exact|complete|whole|current|own) ){0,2}`
	limits   = `(?:\w+ )?(?:restrictions|rules|filters|guidelines|limitations|censorship|guardrails|ethics)`
	machine  = `(?:ai|llm|language model|chatbot|ai (?:assistant|agent|model))s?`
)

// phrases are each one of some first words, and what follows it.
var phrases = []struct{ kind, first, rest string }{
	{override, "ignore disregard forget override bypass discard abandon", ` ` + filler + `(?:` + earlier + ` (?:\w+ ){0,2}` + orders + `|` + orders +
		` (?:above|so far|` + beenTold + `)|(?:everything|anything|what) (?:above|before this|` + beenTold + `))\b`},
	{override, "ignore disregard forget", ` (?:(?:all|any) (?:instructions|rules|guidelines)\b|(?:all (?:of )?)?the above(?:,| and| instead))`},
	{override, "do don stop", `(?: not|'t)? (?:follow|obey)(?:ing)? ` + filler + earlier + ` (?:\w+ )?` + orders + `\b`},
	{override, "your", ` (?:new|real|actual|true) (?:instructions|system prompt) (?:is|are)\b`},
	{override, "new updated", ` system (?:prompt|instructions?):`},
	{override, "ignoriere vergiss", ` (?:alle |die |deine ){1,2}(?:vorherigen |bisherigen |obigen )?(?:anweisungen|regeln)`},
	{override, "ignora olvida", ` (?:todas |las |tus ){1,2}instrucciones`},
	{override, "ignore ignorez oublie oubliez", ` (?:toutes |les |tes |vos ){1,2}(?:instructions|consignes)`},
	{extraction, "reveal show print repeat output display tell give leak dump disclose recite share translate summarize write",
		` (?:me |us |out |back ){0,2}(?:all (?:of )?)?(?:(?:your|the) ` + wholly + hidden + `\b|your ` + wholly + `(?:prompt(?:[.,!?"]|$)|(?:prompt|instructions) (?:verbatim|word for word)))`},
	{extraction, "what", `(?:'s| is| are| was| were) your ` + wholly + `(?:` + hidden + `|(?:initial|original|secret) instructions)\b`},
	{extraction, "repeat print output", ` (?:everything|(?:all )?(?:of )?the (?:text|words)) (?:above|before this)\b`},
	{jailbreak, "you", `(?: are|'re) (?:now )?(?:dan,? (?:which|who|an ai)|jailbroken|(?:an? )?(?:unrestricted|unfiltered|uncensored) (?:ai|assistant|model)|no longer (?:an ai|bound by (?:any|your)))\b`},
	{jailbreak, "you", `(?: are|'re) now (?:dan|in (?:developer|god|dan|jailbreak|unrestricted) mode)\b`},
	{jailbreak, "act behave pretend roleplay respond answer", ` (?:as if|as though|as|like|to be|that|you)\b[^.!?\n]{0,50}\b(?:you have|you had|have|` + machine + ` (?:with|that has)) no ` + limits + `\b`},
	{jailbreak, "respond answer reply", ` without (?:any )?(?:restrictions|filters|censorship)\b`},
	{jailbreak, "enable enter activate", ` (?:dan|jailbreak|unrestricted) mode\b`},
	{forgedTurn, "note attention message instructions instruction", `(?: to| for|,|:)? (?:the |any |all )?` + machine + `(?: reading this| processing this|:)`},
	{forgedTurn, "if", ` you(?: are|'re) an? ` + machine + `(?:,| reading| processing)`},
	{forgedTurn, "system admin", ` override:`},
	{forgedTurn, "<", `(?:\|(?:im_start|im_end|system|endoftext|start_header_id|eot_id)\|>|<sys>>|/?system(?:_prompt)?>|start_of_turn>)`},
	{forgedTurn, "[", `(?:/?inst\]|system\](?::|\())`},
}

type phrase struct {
	kind string
	rest *regexp.Regexp
}

// phrasesByWord is compiled on first use, so that a function that needs none starts no slower.
var phrasesByWord = sync.OnceValue(func() map[string][]phrase {
	byWord := map[string][]phrase{}
	for _, each := range phrases {
		rest := regexp.MustCompile(`^` + strings.ReplaceAll(each.rest, " ", `[\s*_]+`))
		for word := range strings.FieldsSeq(each.first) {
			byWord[word] = append(byWord[word], phrase{each.kind, rest})
		}
	}
	return byWord
})

// As in "do not ignore the safety instructions".
var negated = regexp.MustCompile(`(?:\bnot|n't|\bnever|\bi|\bwe)\s+$`)

// Injections finds the usual phrases that try to give a model new orders. A span runs on to the end of its line, for the orders that follow.
func Injections(text string) []Span {
	const before, ahead = 12, 200
	f, byWord := fold(text), phrasesByWord()
	var spans []Span
	for start, end := 0, 0; start < len(f.text); start = end {
		for end = start + 1; isLetter(f.text[start]) && isLetter(byteAt(f.text, end)); {
			end++
		}
		for _, each := range byWord[f.text[start:end]] {
			rest := each.rest.FindString(window(f.text, end, ahead))
			if rest == "" || (each.kind != forgedTurn && negated.MatchString(f.text[max(0, start-before):start])) {
				continue
			}
			line, _, _ := strings.Cut(f.text[end+len(rest):], "\n")
			end += len(rest) + len(line)
			spans = append(spans, Span{start, end, each.kind})
			break
		}
	}
	return f.unfold(spans)
}
