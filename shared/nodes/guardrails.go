package nodes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/guardrail/detect"
	"agentforge/shared/workspace"
)

// The types of guardrail.
const (
	GuardPII        = "pii"
	GuardInjection  = "prompt_injection"
	GuardModeration = "moderation"
	GuardLeakage    = "system_prompt_leakage"
	GuardRegex      = "regex"
	GuardCustom     = "custom"
)

// What a guardrail does with what it finds.
const (
	ModeBlock  = "block"
	ModeRedact = "redact"
	ModeWarn   = "warn"
)

// maxGuardrails lets the verdicts of one side fit the transaction that creates a run.
const maxGuardrails = 20

// ModerationCategories are those of OpenAI's endpoint, which a judge is asked about too.
var ModerationCategories = []string{
	"harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent",
	"self-harm", "self-harm/instructions", "self-harm/intent", "sexual", "sexual/minors", "violence", "violence/graphic",
}

// Guardrails check what goes in and what comes out.
type Guardrails struct {
	Input  []Guardrail `json:"input" doc:"The checks of what goes in."`
	Output []Guardrail `json:"output" doc:"The checks of what comes out."`
}

// Guardrail is one check.
type Guardrail struct {
	At   finding.Position
	Type string `json:"type" enum:"pii,prompt_injection,moderation,system_prompt_leakage,regex,custom" required:"add one, such as type: pii" doc:"What it looks for."`
	Mode string `json:"mode" enum:"block,redact,warn" default:"block" doc:"Whether a match fails the node, is replaced by a mark, or is only recorded."`
	// Name stands for it in events and errors.
	Name string `json:"name" doc:"What events and errors call it. By default its type."`
	// Except lists the paths that it leaves alone.
	Except []string `json:"except" kind:"path" doc:"Fields that it leaves alone, such as input.customer.email."`

	Entities   []string  `json:"entities" doc:"The kinds of personal data to find. By default all."`
	Pattern    Pattern   `json:"pattern" doc:"A regular expression, in RE2 syntax."`
	MinWords   int       `json:"min_words" min:"3" max:"100" default:"8" doc:"How many words in a row count as a leak."`
	Model      Model     `json:"model" doc:"The model that judges."`
	Categories []string  `json:"categories" doc:"The kinds of harm to find. By default all."`
	Function   *Function `json:"function" doc:"Code that gives the verdict: FILE.py, run(value, context) in place, or {lambda: NAME}."`
}

// ownKeys lists the settings that only some types have.
var ownKeys = map[string][]string{
	"entities": {GuardPII}, "pattern": {GuardRegex}, "min_words": {GuardLeakage}, "model": {GuardModeration, GuardInjection},
	"categories": {GuardModeration}, "function": {GuardCustom}, "except": {GuardPII, GuardInjection, GuardLeakage, GuardRegex},
}

var guardrailName = regexp.MustCompile(`^[\w.-]{1,40}$`)

// UnmarshalNode also refuses the settings that make no sense together.
func (g *Guardrail) UnmarshalNode(d document.Decoder, _ string, node *document.Node) {
	d.Fields("a guardrail", node, g)
	if g.Mode = cmp.Or(g.Mode, ModeBlock); g.Type == "" {
		return
	}
	if g.Name = cmp.Or(g.Name, g.Type); !guardrailName.MatchString(g.Name) {
		d.Error(node.Get("name").At, "invalid_value", fmt.Sprintf("a guardrail cannot be called %q", g.Name), "use up to 40 letters, digits, -, _ and .")
	}
	for _, field := range node.Fields {
		if types := ownKeys[field.Key]; types != nil && !slices.Contains(types, g.Type) {
			d.Error(field.At, "unknown_key", fmt.Sprintf("a %s guardrail has no %s", g.Type, field.Key), "remove it; it goes with "+strings.Join(types, ", "))
		}
	}
	chooseFrom(d, "entities", node, detect.Entities)
	chooseFrom(d, "categories", node, ModerationCategories)
	switch {
	case g.Type == GuardRegex && g.Pattern.At == finding.Position{}:
		d.Error(g.At, "missing_setting", "a regex guardrail has no pattern", `add one, such as pattern: 'ACC-\d{6}'`)
	case g.Type == GuardCustom && g.Function == nil:
		d.Error(g.At, "missing_setting", "a custom guardrail has no function", "add one, such as function: check.py")
	case g.IsJudged() && g.Mode == ModeRedact:
		d.Error(node.Get("mode").At, "invalid_value", "a model judges the text as a whole, so "+g.Type+" has no part to redact", "use mode: block or warn")
	case g.Type == GuardInjection && g.IsJudged() && g.Except != nil:
		d.Error(node.Get("except").At, "invalid_value", "a model judges the text as a whole, so nothing can be excepted", "remove except, or model")
	}
}

// chooseFrom checks a list of names.
func chooseFrom(d document.Decoder, key string, owner *document.Node, known []string) {
	list := owner.Get(key)
	if list == nil || list.Kind != document.List {
		return
	}
	if len(list.Items) == 0 {
		d.Error(list.At, "invalid_value", key+" is empty, so nothing would be found", "list some, or leave it out for all")
	}
	for _, item := range list.Items {
		if item.IsScalar() && !slices.Contains(known, item.Text) {
			d.Error(item.At, "invalid_value", fmt.Sprintf("an item of %s cannot be %q", key, item.Text), finding.Suggest(item.Text, known))
		}
	}
}

// Pattern is a regular expression.
type Pattern struct {
	At finding.Position
	*regexp.Regexp
}

// UnmarshalNode implements document.Unmarshaler.
func (p *Pattern) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if p.At = node.At; !d.Expect(key, node, document.String) {
		return
	}
	var err error
	if p.Regexp, err = regexp.Compile(node.Text); err != nil {
		d.Error(node.At, "invalid_value", fmt.Sprintf("%s: %v", key, err), "use RE2 syntax, which has no lookaround and no backreferences")
	} else if p.MatchString("") {
		d.Error(node.At, "invalid_value", key+" matches an empty text", "make it need at least one character, as with + in place of *")
	}
}

// IsJudged reports whether a model or a provider's endpoint gives the verdict.
func (g Guardrail) IsJudged() bool {
	return g.Type == GuardModeration || (g.Type == GuardInjection && g.Model.isSet())
}

// IsLocal reports whether the guardrail needs no call.
func (g Guardrail) IsLocal() bool { return !g.IsJudged() && g.Type != GuardCustom }

// Judges says who gives a guardrail's verdict. If there are both, the model is asked once the endpoint has failed.
type Judges struct {
	Endpoint *Model
	Model    *Asking
}

// Judges returns those of the guardrail. Guarded is how the agent that it guards asks its model, or nil.
func (g Guardrail) Judges(guarded *Asking) (judges Judges) {
	// A verdict is a few words, but some models cannot be kept from reasoning first.
	const verdictTokens = 1024
	asking := Asking{Model: g.Model, MaxTokens: verdictTokens, Reasoning: "none"}
	endpoint := &Model{At: g.At, Provider: workspace.OpenAI, ID: "omni-moderation-latest"}
	switch {
	case !g.IsJudged():
		return judges
	case g.Model.moderates():
		return Judges{Endpoint: &g.Model}
	case g.Model.isSet():
		return Judges{Model: &asking}
	case guarded == nil || guarded.Models()[0].ID == "":
		return Judges{Endpoint: endpoint}
	}
	// The agent's temperature and max_tokens are not the judge's.
	models := guarded.Models()
	if asking.Model = (Model{At: g.At, Provider: models[0].Provider, ID: models[0].ID}); len(models) > 1 {
		asking.Fallback = Model{At: g.At, Provider: models[1].Provider, ID: models[1].ID}
	}
	if judges.Model = &asking; asking.Model.Provider == workspace.OpenAI {
		judges.Endpoint = endpoint
	}
	return judges
}

// moderates reports whether the model is served by a moderation endpoint.
func (m Model) moderates() bool {
	return strings.HasPrefix(m.ID, "omni-moderation") || strings.HasPrefix(m.ID, "text-moderation")
}

// On returns those of one side.
func (g Guardrails) On(side Side) []Guardrail {
	if side == WayIn {
		return g.Input
	}
	return g.Output
}

// Enforce reports whether any of a side's may keep something back.
func (g Guardrails) Enforce(side Side) bool {
	return slices.ContainsFunc(g.On(side), func(rail Guardrail) bool { return rail.Mode != ModeWarn })
}

// GuardrailsOf lists the guardrails that a node applies.
func GuardrailsOf(spec Spec) (rails []Guardrail) {
	wrapping, sides := WrappingOf(spec)
	for _, side := range sides {
		rails = append(rails, wrapping.Guardrails.On(side)...)
	}
	return rails
}

// calls is at least CallsOut if the side has any. Judges do not make a node count as an agent's call.
func (g Guardrails) calls(side Side) Calls {
	if len(g.On(side)) > 0 {
		return CallsOut
	}
	return CallsNothing
}

func (g Guardrails) check(c Check, side Side) {
	for i, rail := range g.On(side) {
		if i == maxGuardrails {
			c.Error(rail.At, "too_large", fmt.Sprintf("there are more than %d %s guardrails", maxGuardrails, side), "join patterns with |")
		}
		rail.check(c, side)
	}
}

func (g Guardrail) check(c Check, side Side) {
	if g.Type == GuardLeakage && side == WayIn {
		c.Error(g.At, "invalid_value", "a system prompt can only leak on the way out", "move this guardrail to output")
	}
	for _, path := range g.Except {
		if root, field, _ := strings.Cut(path, "."); field == "" || (root != string(side) && (root != "context" || side != WayIn)) {
			c.Error(g.At, "invalid_value", fmt.Sprintf("except cannot name %q", path), fmt.Sprintf("name a field, such as %s.customer.email", side))
		}
	}
	switch {
	case g.Model.moderates() && g.Type != GuardModeration:
		c.Error(g.Model.At, "invalid_value", fmt.Sprintf("%s cannot judge %s", g.Model, g.Type), "name a chat model")
	case g.Model.moderates():
		g.Model.checkProvider(c)
	case g.Model.isSet():
		Asking{Model: g.Model}.check(c, "model")
	case g.Function != nil:
		g.Function.check(c)
		if permission := workspace.Permission(c.Catalogue.Lambdas[g.Function.Lambda].Permission); permission != "" && permission.Mutates() {
			c.Block(g.Function.At, "guardrail_writes", fmt.Sprintf("a guardrail sees what nobody has checked, and the Lambda %q may write (%s)", g.Function.Lambda, permission),
				"use one that only computes or reads")
		}
	}
}
