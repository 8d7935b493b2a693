package workspace

import (
	"regexp"
	"strconv"
	"strings"
)

// Family is a maker's line of models. It is read from the id, so it holds wherever a model is served.
type Family int

// The families.
const (
	OtherFamily Family = iota
	GPT
	Claude
	Gemini
)

// Thinking is how a model is told how much to reason.
type Thinking int

// The ways.
const (
	NoThinking Thinking = iota
	ByBudget
	ByEffort
)

// Traits is what a model takes and refuses. A version newer than all that we know counts as the newest.
type Traits struct {
	Family   Family
	Thinking Thinking
	// ThinksByDefault is set if the model reasons when a request says nothing.
	ThinksByDefault bool
	// LeastEffort is the provider's word for the least reasoning that the model allows.
	LeastEffort string
	// LeastBudget and MostBudget bound a Gemini model's thinking budget.
	LeastBudget, MostBudget int64
	// Schema is set if the model takes a schema for its answer, and SchemaWithTools if also beside tools.
	Schema, SchemaWithTools bool
	// RefusesMaxTokens is set if Chat Completions needs max_completion_tokens instead.
	RefusesMaxTokens bool
	// ImageTokens and PageTokens bound what one image and one page of a PDF count for.
	ImageTokens, PageTokens int64

	fixedTemperature, prefersDefaultTemperature, chargesCacheWrites bool
}

// pageTextTokens is the allowance for the text of a PDF's page, about three times a densely printed one.
const pageTextTokens = 6000

// TraitsOf describes a model.
func TraitsOf(provider, id string) Traits {
	name := strings.TrimPrefix(strings.ToLower(id[strings.LastIndex(id, "/")+1:]), "ft:")
	var traits Traits
	switch {
	case strings.Contains(name, "claude"), provider == Anthropic:
		traits = claudeTraits(name)
	case strings.HasPrefix(name, "gemini"):
		traits = geminiTraits(name)
	case gptName.MatchString(name):
		traits = gptTraits(name)
	default:
		// Local servers enforce a schema with a grammar, which leaves the model no way to call a tool.
		traits = Traits{Thinking: ByEffort, LeastEffort: "none", Schema: true, ImageTokens: 16384}
	}
	traits.PageTokens = traits.ImageTokens + pageTextTokens // a page counts as its picture and its text
	return traits
}

// TakesTemperature reports whether a temperature may be sent beside an effort, which is "" if none is asked for.
func (t Traits) TakesTemperature(effort string) bool {
	switch {
	case t.fixedTemperature:
		return false
	case t.Family != GPT || t.Thinking == NoThinking:
		return true
	case effort == "":
		return !t.ThinksByDefault
	}
	return effort == "none" && t.LeastEffort == "none"
}

// PrefersDefaultTemperature reports whether a model's maker advises against setting one: low values can make it loop.
func PrefersDefaultTemperature(provider, id string) bool {
	return TraitsOf(provider, id).prefersDefaultTemperature
}

// versionInName finds 4.5 in gpt-4.5 and in claude-opus-4-5, and takes no date for a minor version.
var versionInName = regexp.MustCompile(`-(\d{1,2})(?:[.-](\d{1,2}))?(?:\D|$)`)

// version is 100 times the major version plus the minor. A name without one is an alias of the latest.
func version(name string) int {
	const latest = 9999
	match := versionInName.FindStringSubmatch(name)
	if match == nil {
		return latest
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return 100*major + minor
}
