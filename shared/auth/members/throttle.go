package members

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/store"
)

// The attempts that may fail within a window: at one address, whether or not it has an account, and from one source.
const (
	throttleWindow    = 15 * time.Minute
	attemptsPerEmail  = 5
	attemptsPerSource = 50
)

// tally counts the attempts of a window. An attempt is counted before its password is looked at,
// in a conditional write, so guesses that are made at once get no more than those made in turn.
type tally struct {
	Count int       `json:"count"`
	Until time.Time `json:"until"`
}

func (b book) emailTally(email string) store.Key { return b.key(attempts, "email#"+idOf(email)) }

func (b book) sourceTally(source string) store.Key {
	// One subscriber has a whole /64.
	if address, err := netip.ParseAddr(source); err == nil && address.Unmap().Is6() {
		source = netip.PrefixFrom(address, 64).Masked().String()
	}
	return b.key(attempts, "source#"+idOf(source))
}

// charge counts an attempt, or refuses it.
func (b book) charge(ctx context.Context, email, source string) error {
	return b.Update(ctx, func(tx *store.Tx) error {
		return cmp.Or(b.count(ctx, tx, b.emailTally(email), attemptsPerEmail), b.count(ctx, tx, b.sourceTally(source), attemptsPerSource))
	})
}

func (b book) count(ctx context.Context, tx *store.Tx, key store.Key, most int) error {
	counted, err := store.Read[tally](ctx, b.Session, key)
	if err != nil {
		return err
	}
	if counted == nil || !b.now.Before(counted.Until) {
		counted = &tally{Until: b.now.Add(throttleWindow)}
	}
	if counted.Count++; counted.Count > most {
		wait := counted.Until.Sub(b.now)
		refusal := fault.New(fault.Permission, "too_many_attempts", "there were too many attempts to sign in; try again in %d min", (wait+time.Minute-1)/time.Minute)
		refusal.RetryAfter = wait
		return refusal
	}
	tx.Put(key, counted)
	return nil
}

// refund takes back an attempt that succeeded. The source's failures stand, or one account of its own would let it try all others.
func (b book) refund(ctx context.Context, tx *store.Tx, email, source string) error {
	tx.Delete(b.emailTally(email))
	counted, err := store.Read[tally](ctx, b.Session, b.sourceTally(source))
	if counted != nil {
		counted.Count = max(counted.Count-1, 0)
		tx.Put(b.sourceTally(source), counted)
	}
	return err
}
