package budget

import (
	"slices"
	"strings"
	"time"

	"agentforge/shared/money"
)

// RunAccount is the account that every call is charged to. A node with a cap of its own has another.
const RunAccount = "run"

// Amount is what a call costs.
type Amount struct {
	USD    money.USD `json:"usd,omitempty"`
	Tokens int64     `json:"tokens,omitempty"`
}

func (a Amount) plus(other Amount) Amount { return Amount{a.USD + other.USD, a.Tokens + other.Tokens} }

// Account is what has been charged to one cap.
type Account struct {
	Spent Amount `json:"spent,omitzero"`
	// Unreported is the part of Spent that is the holds of calls whose cost was never learnt.
	Unreported Amount    `json:"unreported,omitzero"`
	AddedUSD   money.USD `json:"added_usd,omitempty"`
}

// Hold is the most that a call in flight can cost.
type Hold struct {
	Amount
	// Accounts lists those that it is charged to besides the run's.
	Accounts []string `json:"accounts,omitempty"`
	// Abandoned is set once nobody is sure to settle it. It then counts as spent, and is not waited for.
	Abandoned bool `json:"abandoned,omitempty"`
}

// Ledger is what a run has drawn on its limits, and by how much they were raised.
type Ledger struct {
	Steps      int `json:"steps,omitempty"`
	AgentCalls int `json:"agent_calls,omitempty"`
	// Worked is for how long the run had been running at WorkedAt.
	Worked   time.Duration `json:"worked_ns,omitempty"`
	WorkedAt time.Time     `json:"worked_at,omitzero"`

	Accounts map[string]Account `json:"accounts,omitempty"`
	// Holds has an entry for each call in flight.
	Holds map[string]Hold `json:"holds,omitempty"`
	// Slices has the run's share of each monthly budget.
	Slices map[string]Slice `json:"slices,omitempty"`

	// Shortest has the fewest tokens that each node inside a map or a subflow has replied with.
	Shortest map[string]int64 `json:"shortest,omitempty"`

	// Exhausted is the account of the last node that failed for its own cap, for a retry to raise.
	Exhausted string `json:"exhausted,omitempty"`
	// Added has no dollars; those are in the accounts.
	Added     Raise `json:"added,omitzero"`
	Overrides int   `json:"overrides,omitempty"`
}

func put[V any](entries *map[string]V, key string, value V) {
	if *entries == nil {
		*entries = map[string]V{}
	}
	(*entries)[key] = value
}

// Hold records a call in flight.
func (l *Ledger) Hold(call string, hold Hold) {
	put(&l.Holds, call, hold)
	for _, name := range hold.Accounts {
		put(&l.Accounts, name, l.Accounts[name])
	}
}

// Settle turns a hold into what the call cost, or into all of itself if that is unknown.
func (l *Ledger) Settle(call string, cost Amount, unknown bool) {
	hold := l.Holds[call]
	delete(l.Holds, call)
	for _, name := range append(hold.Accounts, RunAccount) {
		account, open := l.Accounts[name]
		if account.Spent = account.Spent.plus(cost); unknown {
			account.Spent, account.Unreported = account.Spent.plus(hold.Amount), account.Unreported.plus(hold.Amount)
		}
		if (open || name == RunAccount) && account != (Account{}) {
			put(&l.Accounts, name, account)
		}
	}
}

// NoteReply keeps Shortest.
func (l *Ledger) NoteReply(node string, tokens int64) {
	if shortest, known := l.Shortest[node]; !known || tokens < shortest {
		put(&l.Shortest, node, tokens)
	}
}

// Abandon gives up on the holds whose calls' names start with prefix.
func (l *Ledger) Abandon(prefix string) {
	for call, hold := range l.Holds {
		if hold.Abandoned = true; strings.HasPrefix(call, prefix) {
			l.Holds[call] = hold
		}
	}
}

// Drawn returns an account with its abandoned holds counted in, and the sum of its other holds.
func (l *Ledger) Drawn(name string) (account Account, held Amount) {
	account = l.Accounts[name]
	for _, hold := range l.Holds {
		switch {
		case name != RunAccount && !slices.Contains(hold.Accounts, name):
		case hold.Abandoned:
			account.Spent, account.Unreported = account.Spent.plus(hold.Amount), account.Unreported.plus(hold.Amount)
		default:
			held = held.plus(hold.Amount)
		}
	}
	return account, held
}

// RaiseAccount raises a cap in dollars.
func (l *Ledger) RaiseAccount(name string, by money.USD) {
	account := l.Accounts[name]
	account.AddedUSD = min(account.AddedUSD+by, money.Max)
	put(&l.Accounts, name, account)
}

// RaiseCounts raises the limits that are not in dollars.
func (l *Ledger) RaiseCounts(by Raise) {
	l.Added.Tokens += by.Tokens
	l.Added.AgentCalls += by.AgentCalls
	l.Added.Seconds = min(l.Added.Seconds+by.Seconds, int64(MaxDuration.Seconds()))
	l.Added.Steps += by.Steps
}

// Advance moves the run's clock to now, and counts the time since the last change if the run was at work.
func (l *Ledger) Advance(now time.Time, working bool) {
	// No invocation lasts longer, so a longer silence is a laptop asleep or an outage.
	const longestSilence = 15 * time.Minute
	if working && now.After(l.WorkedAt) {
		l.Worked += min(now.Sub(l.WorkedAt), longestSilence)
	}
	if now.After(l.WorkedAt) {
		l.WorkedAt = now
	}
}
