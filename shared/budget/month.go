package budget

import (
	"cmp"
	"time"

	"agentforge/shared/money"
	"agentforge/shared/workspace"
)

// Allowance is a monthly budget that applies to a run.
type Allowance struct {
	// Account is "workspace", or "workflow:" and a name.
	Account string
	workspace.Budget
}

// Allowances lists the monthly budgets of a workflow's runs.
func Allowances(budgets workspace.Budgets, workflow string) []Allowance {
	var allowances []Allowance
	if own, set := budgets.Workflows[workflow]; set {
		allowances = append(allowances, Allowance{"workflow:" + workflow, own})
	}
	if budgets.Workspace != nil {
		allowances = append(allowances, Allowance{"workspace", *budgets.Workspace})
	}
	return allowances
}

// MonthOf names the calendar month of an instant, in UTC.
func MonthOf(now time.Time) string { return now.UTC().Format("2006-01") }

// Month is the state of one budget in one month. Runs take slices of it and
// return what is left, so that it is written a few times a run and not for every call.
type Month struct {
	Spent money.USD `json:"spent_usd"`
	// Lent is the sum of the slices that are out.
	Lent  money.USD `json:"lent_usd,omitempty"`
	Added money.USD `json:"added_usd,omitempty"`
	// MovedAt is when a slice was last taken or returned.
	MovedAt time.Time `json:"moved_at,omitzero"`
	// Refused is the cap under which a call last found no room.
	Refused *money.USD `json:"refused_usd,omitempty"`
	// Alerted is the highest amount that an alert has reported passing.
	Alerted money.USD `json:"alerted_usd,omitempty"`
}

// Slice is a run's share of a month.
type Slice struct {
	Month  string    `json:"month"`
	Amount money.USD `json:"usd,omitempty"`
	// Base is what the run had spent when it took the slice. What it has spent since comes out of Amount.
	Base money.USD `json:"base_usd,omitempty"`
	// Budget is kept for whoever returns the slice, who may not read the workspace file.
	Budget workspace.Budget `json:"budget"`
}

// Cap is the budget with what overrides have added.
func (m *Month) Cap(budget workspace.Budget) money.USD { return budget.Monthly + m.Added }

// UsedUp reports whether the budget is spent. A call that is refused shows that only if next to nothing is left.
func (m *Month) UsedUp(budget workspace.Budget) bool {
	const cent = money.Dollar / 100
	left := m.Cap(budget) - m.Spent
	return left <= 0 || (m.Refused != nil && *m.Refused == m.Cap(budget) && left < max(m.Cap(budget)/100, cent))
}

// Covers reports whether the run's slice has room for a further call.
func (l *Ledger) Covers(allowance Allowance, month string, need money.USD) bool {
	slice := l.Slices[allowance.Account]
	run, held := l.Drawn(RunAccount)
	return slice.Month == month && slice.Budget == allowance.Budget && run.Spent.USD-slice.Base+held.USD+need <= slice.Amount
}

// OpenSlice gives the run a slice of the month, empty unless it has one. That of an earlier month must have been returned.
func (l *Ledger) OpenSlice(allowance Allowance, month string) {
	slice := l.Slices[allowance.Account]
	if slice.Month != month {
		run, _ := l.Drawn(RunAccount)
		slice = Slice{Month: month, Base: run.Spent.USD}
	}
	slice.Budget = allowance.Budget
	put(&l.Slices, allowance.Account, slice)
}

// Resize books what the run has spent, and makes its slice the given amount. It reports whether anything moved.
func (l *Ledger) Resize(account string, month *Month, amount money.USD, now time.Time) bool {
	slice := l.Slices[account]
	run, _ := l.Drawn(RunAccount)
	if slice.Amount == amount && slice.Base == run.Spent.USD {
		return false
	}
	month.Spent = max(month.Spent+run.Spent.USD-slice.Base, 0)
	month.Lent, month.MovedAt = month.Lent+amount-slice.Amount, now
	slice.Amount, slice.Base = amount, run.Spent.USD
	l.Slices[account] = slice
	return true
}

// Room is the room in a month, for a run whose slice is only what it holds. Slices that
// have not moved since stale belong to runs whose process is gone, and are not waited for.
func (m *Month) Room(allowance Allowance, ownHeld money.USD, stale time.Time) Room {
	room := Room{
		Limit: Monthly, Account: allowance.Account, Owner: "this month, the " + allowance.Account + " budget",
		Cap: Amount{USD: m.Cap(allowance.Budget)}, Spent: Amount{USD: m.Spent}, Held: Amount{USD: m.Lent},
	}
	if m.MovedAt.Before(stale) {
		room.Unreported.USD, room.Held.USD = m.Lent-ownHeld, ownHeld
		room.Spent.USD += room.Unreported.USD
	}
	return room
}

// Spare is what a run takes beyond a call's need. It shrinks as the budget runs out, so that slices starve nobody.
func (m *Month) Spare(budget workspace.Budget, need money.USD) money.USD {
	const ofBudget, ofRest = 100, 20
	if !budget.Binds() {
		return budget.Monthly / ofBudget
	}
	return max(min(budget.Monthly/ofBudget, (m.Cap(budget)-m.Spent-m.Lent-need)/ofRest), 0)
}

// Alert returns "warning" or "breach" the first time that the month passes each, and else "".
func (m *Month) Alert(budget workspace.Budget) string {
	const warnByDefault = 0.8
	whole := max(m.Cap(budget), 1)
	warning := money.USD(float64(whole) * cmp.Or(budget.AlertAt, warnByDefault))
	switch {
	case m.UsedUp(budget) && m.Alerted < whole:
		m.Alerted = whole
		return "breach"
	case m.Spent >= warning && m.Alerted < warning:
		m.Alerted = warning
		return "warning"
	}
	return ""
}
