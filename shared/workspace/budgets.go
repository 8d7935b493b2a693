package workspace

import (
	"cmp"

	"agentforge/shared/money"
)

// What a monthly budget does once it is used up.
const (
	BreachAlert = "alert"
	BreachPause = "pause"
	BreachBlock = "block"
)

// Budgets bound what is spent on models in a calendar month, in UTC.
type Budgets struct {
	Workspace *Budget           `json:"workspace" doc:"The budget of all workflows together."`
	Workflows map[string]Budget `json:"workflows" doc:"The budget of each workflow, by its name."`
}

// Budget is one monthly budget.
type Budget struct {
	Monthly  money.USD `json:"monthly_usd" required:"say how many dollars, such as monthly_usd: 100" doc:"The dollars for a calendar month, in UTC."`
	OnBreach string    `json:"on_breach" enum:"alert,pause,block" default:"pause" doc:"Once it is used up, runs go on, or pause, or new ones are refused too."`
	// AlertAt is the share of the budget at which a first alert is raised.
	AlertAt float64 `json:"alert_at" min:"0.01" max:"1" doc:"The share of the budget at which a first alert is raised."`
}

// Action is what follows once the budget is used up.
func (b Budget) Action() string { return cmp.Or(b.OnBreach, BreachPause) }

// Binds reports whether the budget stops spending, rather than only reporting it.
func (b Budget) Binds() bool { return b.OnBreach != BreachAlert }
