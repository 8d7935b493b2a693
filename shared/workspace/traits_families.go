package workspace

import (
	"regexp"
	"strings"
)

var (
	gptName = regexp.MustCompile(`^(gpt-\d|chatgpt-|o\d($|-))`)
	// gptBeforeSchemas matches the models from before structured outputs.
	gptBeforeSchemas = regexp.MustCompile(`^(gpt-3|gpt-4($|-)|gpt-4o-2024-05-13|chatgpt-|o1-(mini|preview))`)
)

func gptTraits(name string) Traits {
	v, takesSchema := version(name), !gptBeforeSchemas.MatchString(name)
	t := Traits{Family: GPT, Thinking: ByEffort, ThinksByDefault: true, LeastEffort: "low", Schema: takesSchema, SchemaWithTools: takesSchema}
	switch {
	case name[0] == 'o':
		v = 0
	case v < 500:
		t.Thinking, t.ThinksByDefault = NoThinking, false
	case strings.Contains(name, "-chat"):
		t.Thinking, t.ThinksByDefault, t.fixedTemperature = NoThinking, false, v > 500
	case strings.Contains(name, "-pro") && v == 500:
		t.LeastEffort = "high"
	case strings.Contains(name, "-pro"):
		t.LeastEffort = "medium"
	case strings.Contains(name, "-codex"):
	case v == 500:
		t.LeastEffort = "minimal"
	case v < 600, strings.HasPrefix(name, "gpt-6-sol"), strings.HasPrefix(name, "gpt-6-luna"), strings.HasPrefix(name, "gpt-6.1-terra"):
		t.LeastEffort, t.ThinksByDefault = "none", v >= 505
	}
	t.RefusesMaxTokens = name[0] == 'o' || v >= 500
	t.chargesCacheWrites = v >= 506
	// Images are sent at high detail: at most 8 tiles, or some thousand patches times the model's multiplier.
	t.ImageTokens = 6500
	if strings.HasPrefix(name, "gpt-4o-mini") {
		t.ImageTokens = 2833 + 8*5667
	} else if strings.HasPrefix(name, "gpt-4o") {
		t.ImageTokens = 85 + 8*170
	}
	return t
}

func claudeTraits(name string) Traits {
	v := version(name)
	// The version of the API that the SDK speaks has no temperature, whatever the model.
	t := Traits{Family: Claude, Thinking: ByEffort, LeastEffort: "disabled", ThinksByDefault: v >= 500, ImageTokens: 5000}
	t.fixedTemperature, t.chargesCacheWrites = true, true
	t.Schema, t.SchemaWithTools = v >= 405, v >= 405
	switch {
	case v < 307:
		t.Thinking = NoThinking
	case v < 406:
		t.Thinking = ByBudget
	case v == 505 && strings.Contains(name, "sonnet"):
		t.LeastEffort = "between_tools"
	case v == 505 && strings.Contains(name, "haiku"):
	case v > 500, strings.Contains(name, "fable"), strings.Contains(name, "mythos"):
		t.LeastEffort = "low"
	}
	return t
}

func geminiTraits(name string) Traits {
	v, pro := version(name), strings.Contains(name, "-pro")
	t := Traits{Family: Gemini, Thinking: ByEffort, ThinksByDefault: true, LeastEffort: "low", Schema: true, SchemaWithTools: v >= 300, ImageTokens: 4200}
	t.prefersDefaultTemperature = v >= 300
	t.fixedTemperature = v >= 306 || v == 305 && strings.Contains(name, "-lite")
	switch {
	case v < 205:
		t.Thinking, t.ThinksByDefault = NoThinking, false
	case v < 300 && pro:
		t.Thinking, t.LeastBudget, t.MostBudget = ByBudget, 128, 32768
	case v < 300 && strings.Contains(name, "-lite"):
		t.Thinking, t.LeastEffort, t.LeastBudget, t.MostBudget, t.ThinksByDefault = ByBudget, "none", 512, 24576, false
	case v < 300:
		t.Thinking, t.LeastEffort, t.LeastBudget, t.MostBudget = ByBudget, "none", 1, 24576
	case v < 307 && !pro:
		t.LeastEffort = "minimal"
	}
	return t
}
