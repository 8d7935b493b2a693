package model

import "slices"

// Reasoning asks a model to think. Providers take either an effort or a
// budget, so each stands in for the other. The zero value asks for nothing.
type Reasoning struct {
	// Effort is "", "none", "low", "medium" or "high".
	Effort string
	// Budget is in tokens.
	Budget int64
}

var (
	efforts       = []string{"none", "minimal", "low", "medium", "high"}
	effortBudgets = map[string]int64{"low": 2048, "medium": 8192, "high": 24576}
)

// Level is the effort, or else the least one that covers the budget.
func (r Reasoning) Level() string {
	switch {
	case r.Effort != "" || r.Budget <= 0:
		return r.Effort
	case r.Budget <= effortBudgets["low"]:
		return "low"
	case r.Budget <= effortBudgets["medium"]:
		return "medium"
	}
	return "high"
}

// LevelFrom is Level, raised to the least that a model allows.
func (r Reasoning) LevelFrom(least string) string {
	if level := r.Level(); level == "" || slices.Index(efforts, level) >= slices.Index(efforts, least) {
		return level
	}
	return least
}

// BudgetWithin is the budget if it is below maxTokens. Otherwise it, or the effort's, is cut to leave a quarter for the answer.
func (r Reasoning) BudgetWithin(maxTokens int64) int64 {
	switch room := maxTokens - maxTokens/4; {
	case r.Effort == "none":
		return 0
	case r.Budget <= 0:
		return min(effortBudgets[r.Effort], room)
	case r.Budget >= maxTokens:
		return room
	}
	return r.Budget
}
