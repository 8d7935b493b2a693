package budget

import (
	"fmt"
	"sort"
	"time"

	"agentforge/shared/money"
	"agentforge/shared/workspace"
)

// Quote bounds what a model call can cost.
type Quote struct {
	// Rates is nil for a model with no price.
	Rates                  *workspace.Rates
	InputTokens, MaxTokens int64
}

// WorstCase is the most that the call can cost.
func (q Quote) WorstCase() Amount {
	worst := Amount{Tokens: q.InputTokens + q.MaxTokens}
	if q.Rates != nil {
		worst.USD = q.Rates.WorstCase(q.InputTokens, q.MaxTokens)
	}
	return worst
}

// Reached is a limit that stops a step.
type Reached struct {
	// Limit is its name, and Account says whose it is.
	Limit, Account string
	Problem        string
}

func (r *Reached) Error() string { return fmt.Sprintf("%s is reached: %s", r.Limit, r.Problem) }

// Room is one cap on a call: on its tokens if Limit is Tokens, else on its dollars.
type Room struct {
	Limit, Account string
	// Owner words whose cap it is.
	Owner                        string
	Cap, Spent, Unreported, Held Amount
}

func (r Room) of(amount Amount) int64 {
	if r.Limit == Tokens {
		return amount.Tokens
	}
	return int64(amount.USD)
}

func (r Room) word(amount Amount) string {
	if r.Limit == Tokens {
		return fmt.Sprintf("%d tokens", amount.Tokens)
	}
	return amount.USD.String()
}

// CostRoom is the room under an account's cap in dollars.
func (l *Ledger) CostRoom(name, owner string, limit money.USD) Room {
	account, held := l.Drawn(name)
	return Room{Cost, name, owner, Amount{USD: limit + account.AddedUSD}, account.Spent, account.Unreported, held}
}

// TokenRoom is the room under the run's cap on tokens.
func (l *Ledger) TokenRoom(limit int64) Room {
	account, held := l.Drawn(RunAccount)
	return Room{Tokens, RunAccount, "the run", Amount{Tokens: limit + l.Added.Tokens}, account.Spent, account.Unreported, held}
}

// fewestTokens is the shortest reply worth paying for, and the least that some providers accept.
const fewestTokens = 16

// Fit returns the quote that fits every room. Crowded means that it may fit once the calls
// in flight have settled. Only if nothing else can make room is MaxTokens lowered, and never below floor.
func Fit(quote Quote, floor int64, rooms []Room) (fitted Quote, crowded bool, reached *Reached) {
	for _, room := range rooms {
		left, needed := max(room.of(room.Cap)-room.of(room.Spent), 0), quote.WorstCase()
		if room.of(needed) <= max(left-room.of(room.Held), 0) {
			continue
		}
		if room.of(room.Held) > 0 {
			return quote, true, nil
		}
		quote.MaxTokens = int64(sort.Search(int(quote.MaxTokens), func(tokens int) bool {
			return room.of(Quote{quote.Rates, quote.InputTokens, int64(tokens)}.WorstCase()) > left
		})) - 1
		if quote.MaxTokens < max(floor, fewestTokens) {
			return quote, false, room.reached(needed)
		}
	}
	return quote, false, nil
}

func (r Room) reached(needed Amount) *Reached {
	used := fmt.Sprintf("%s has used %s of its %s", r.Owner, r.word(r.Spent), r.word(r.Cap))
	if r.of(r.Unreported) > 0 {
		used += fmt.Sprintf(" (%s of that for calls that never reported their cost)", r.word(r.Unreported))
	}
	return &Reached{r.Limit, r.Account, fmt.Sprintf("%s, and the next call can take %s", used, r.word(needed))}
}

// OutOfTime returns the limit on time if the run has reached it, and else nil.
func (l *Ledger) OutOfTime(limits Limits) *Reached {
	if limit := limits.Time() + time.Duration(l.Added.Seconds)*time.Second; l.Worked >= limit {
		return &Reached{Time, RunAccount, fmt.Sprintf("the run has worked for %s of its %s", l.Worked.Round(time.Millisecond), limit)}
	}
	return nil
}

// CountStep counts a step that starts, unless that would pass a limit.
func (l *Ledger) CountStep(limits Limits, callsModel bool) *Reached {
	if limit := limits.Steps() + l.Added.Steps; l.Steps >= limit {
		return &Reached{Steps, RunAccount, fmt.Sprintf("the run has taken its %d steps", limit)}
	}
	if callsModel && limits.MaxAgentCalls != nil && l.AgentCalls >= *limits.MaxAgentCalls+l.Added.AgentCalls {
		return &Reached{AgentCalls, RunAccount, fmt.Sprintf("the run has made its %d agent calls", l.AgentCalls)}
	}
	if late := l.OutOfTime(limits); late != nil {
		return late
	}
	if l.Steps++; callsModel {
		l.AgentCalls++
	}
	return nil
}
