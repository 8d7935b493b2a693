package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"agentforge/shared/budget"
	"agentforge/shared/fault"
	"agentforge/shared/money"
	"agentforge/shared/store"
	"agentforge/shared/workspace"
)

func monthKey(workspace, account, month string) store.Key {
	return store.Key{Partition: store.Partition(workspace, "budget", account), Sort: month}
}

func readMonth(ctx context.Context, session *store.Session, key store.Key) (*budget.Month, error) {
	month, err := store.Read[budget.Month](ctx, session, key)
	if month == nil {
		month = &budget.Month{}
	}
	return month, err
}

// openMonth is a month that a change has read. It is written with the change if it has changed.
type openMonth struct {
	*budget.Month
	changed bool
}

func (c *Change) month(ctx context.Context, account, name string) (*openMonth, error) {
	key := monthKey(c.Workspace, account, name)
	if c.months[key] == nil {
		month, err := readMonth(ctx, c.handle.session, key)
		if err != nil {
			return nil, err
		}
		c.months[key] = &openMonth{Month: month}
	}
	return c.months[key], nil
}

// resize books what the run has spent in the month of its slice, and makes the slice the given amount.
func (c *Change) resize(ctx context.Context, account string, amount money.USD) (*openMonth, error) {
	slice := c.Budget.Slices[account]
	month, err := c.month(ctx, account, slice.Month)
	if err == nil && c.Budget.Resize(account, month.Month, amount, c.Now) {
		month.changed = true
		c.alert(account, month)
	}
	return month, err
}

func (c *Change) alert(account string, month *openMonth) {
	slice := c.Budget.Slices[account]
	if c.final {
		return // the next run reports it
	}
	if level := month.Alert(slice.Budget); level != "" {
		c.Emit(BudgetAlert, StepID{}, Data{
			"level": level, "account": account, "month": slice.Month, "spent_usd": month.Spent, "monthly_usd": month.Cap(slice.Budget),
		})
		c.notice(Notice{Event: NoticeAlert, Text: fmt.Sprintf("%s of the %s budget of %s for %s is spent%s", month.Spent, account,
			month.Cap(slice.Budget), slice.Month, map[string]string{"breach": ", and it is used up"}[level])})
	}
}

// returnSlices keeps only what the calls in flight hold, so that a run at rest keeps nothing from others.
func (c *Change) returnSlices(ctx context.Context) error {
	_, held := c.Budget.Drawn(budget.RunAccount)
	for _, account := range slices.Sorted(maps.Keys(c.Budget.Slices)) {
		if _, err := c.resize(ctx, account, held.USD); err != nil {
			return err
		}
	}
	return nil
}

// MonthlyRoom returns the run's slice of a budget to the month, and the room that is there
// then. Slices that have not moved for as long as patience are not waited for.
func (c *Change) MonthlyRoom(ctx context.Context, allowance budget.Allowance, patience time.Duration) (budget.Room, error) {
	now := budget.MonthOf(c.Now)
	if slice, taken := c.Budget.Slices[allowance.Account]; taken && slice.Month != now {
		if _, err := c.resize(ctx, allowance.Account, 0); err != nil {
			return budget.Room{}, err
		}
	}
	c.Budget.OpenSlice(allowance, now)
	_, held := c.Budget.Drawn(budget.RunAccount)
	month, err := c.resize(ctx, allowance.Account, held.USD)
	if err != nil {
		return budget.Room{}, err
	}
	return month.Room(allowance, held.USD, c.Now.Add(-patience)), nil
}

// TakeSlice follows MonthlyRoom, and takes enough for a call and some more.
func (c *Change) TakeSlice(ctx context.Context, allowance budget.Allowance, need money.USD) error {
	month, err := c.month(ctx, allowance.Account, budget.MonthOf(c.Now))
	if err == nil {
		_, held := c.Budget.Drawn(budget.RunAccount)
		_, err = c.resize(ctx, allowance.Account, held.USD+need+month.Spare(allowance.Budget, need))
	}
	return err
}

// RefuseMonth follows MonthlyRoom, and records that a call found none.
func (c *Change) RefuseMonth(ctx context.Context, account string) error {
	month, err := c.month(ctx, account, budget.MonthOf(c.Now))
	if err == nil {
		month.Refused, month.changed = new(month.Cap(c.Budget.Slices[account].Budget)), true
		c.alert(account, month)
	}
	return err
}

// MovedMoney reports whether the change has taken or returned a slice.
func (c *Change) MovedMoney() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.months)), func(month *openMonth) bool { return month.changed })
}

// MonthView is the state of a monthly budget.
type MonthView struct {
	Account  string    `json:"account" doc:"workspace, or workflow: and a name."`
	Month    string    `json:"month"`
	Monthly  money.USD `json:"monthly_usd" doc:"With what overrides have added this month."`
	Spent    money.USD `json:"spent_usd"`
	Lent     money.USD `json:"lent_usd" doc:"Set aside for runs in flight, which have spent some of it."`
	OnBreach string    `json:"on_breach" enum:"alert,pause,block"`
	UsedUp   bool      `json:"used_up"`
}

// Months returns the state of the given budgets in this month.
func (s *Service) Months(ctx context.Context, workspace string, allowances []budget.Allowance) ([]MonthView, error) {
	views, name := []MonthView{}, budget.MonthOf(s.Now())
	for _, a := range allowances {
		month, err := readMonth(ctx, store.NewSession(s.Table), monthKey(workspace, a.Account, name))
		if err != nil {
			return nil, err
		}
		views = append(views, MonthView{a.Account, name, month.Cap(a.Budget), month.Spent, month.Lent, a.Action(), month.UsedUp(a.Budget)})
	}
	return views, nil
}

// checkBudgets refuses a new run if a budget that blocks is used up.
func (s *Service) checkBudgets(ctx context.Context, order Order, config *workspace.Config) error {
	if order.Script != nil {
		return nil
	}
	blocking := slices.DeleteFunc(budget.Allowances(config.Budgets, order.Workflow), func(a budget.Allowance) bool { return a.Action() != workspace.BreachBlock })
	months, err := s.Months(ctx, order.Workspace, blocking)
	for _, month := range months {
		if month.UsedUp {
			return fault.New(fault.Resource, BudgetExceeded, "the %s budget of %s for %s is used up, and blocks new runs; raise its monthly_usd",
				month.Account, month.Monthly, month.Month)
		}
	}
	return err
}
