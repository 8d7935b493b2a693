package workspace

import "strings"

// MakerOf returns the built-in provider that makes the models with ids like this one, or "".
func MakerOf(id string) string {
	switch name := strings.ToLower(id); {
	case strings.HasPrefix(name, "claude"):
		return Anthropic
	case strings.HasPrefix(name, "gemini"):
		return Google
	case gptName.MatchString(name):
		return OpenAI
	}
	return ""
}
