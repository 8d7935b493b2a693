package step

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/runs"
)

const (
	// recordingTime is kept free at the end of an invocation, to record the last call.
	recordingTime = 10 * time.Second
	// longestRetryAfter bounds how long a provider can keep a Lambda idle. Past it, the retries count as spent.
	longestRetryAfter = 2 * time.Minute
)

// attempt makes one attempt at a call, and leaves an entry in the journal unless it returns an error.
func (s *Step) attempt(ctx context.Context, call Call, id runs.CallID, previous *runs.Call) error {
	entry := &runs.Call{CallID: id, Kind: call.Kind, Target: call.Target, Access: call.Access, State: runs.CallIntended}
	var floor int64
	if previous != nil {
		entry.FirstRun = previous.FirstRun
		if err := s.pause(ctx, previous.NotBefore.Sub(s.now())); err != nil {
			return err
		}
		if previous.State == runs.CallCut {
			floor = previous.MaxTokens + 1
		}
	}
	if call.Arguments != nil {
		var err error
		if entry.Arguments, err = s.putValue(ctx, call.Arguments); err != nil {
			return err
		}
	}
	if reused, err := s.reuse(ctx, *entry); reused || err != nil {
		return err
	}
	if err := s.prepare(ctx, call, entry); err != nil {
		return err
	}
	if err := s.intend(ctx, call, entry, floor); err != nil || entry.State != runs.CallIntended {
		return err
	}

	lasting := context.WithoutCancel(ctx)
	parent, abandon := context.WithCancel(lasting)
	defer abandon()
	go s.watch(ctx, parent, s.run.Ref, call, abandon)
	bounded, cancel := context.WithTimeout(parent, s.Settings.Timeout())
	defer cancel()
	outcome, err := call.Do(bounded, Attempt{IdempotencyKey: s.idempotencyKey(entry), MaxTokens: entry.MaxTokens})
	switch {
	case err == nil:
		entry.State, entry.Usage, entry.Unmetered = runs.CallDone, outcome.Usage, outcome.Unmetered
		if outcome.Unreusable {
			entry.CacheKey = ""
		}
		if outcome.HitMaxTokens && entry.MaxTokens < call.Quote.MaxTokens {
			entry.State = runs.CallCut
		}
		if entry.Result, err = s.putValue(lasting, outcome.Result); err != nil {
			return err
		}
	case parent.Err() != nil:
		entry.State, entry.Unmetered = interrupted(call), true
	default:
		failure := s.explain(bounded, call, err)
		s.markFailed(entry, failure)
		if entry.Unmetered = failure.MayHaveActed; failure.MayHaveActed && !call.Repeatable {
			entry.State = runs.CallUnknown
		}
	}
	return s.recordOutcome(lasting, entry)
}

var errStale = errors.New("the read is stale")

// reuse answers a read with the result of an identical one, if that is still fresh.
func (s *Step) reuse(ctx context.Context, entry runs.Call) (bool, error) {
	if entry.CacheKey == "" {
		return false, nil
	}
	read, err := s.handle.Read(ctx, entry.CacheKey)
	if err != nil || read == nil {
		return false, err
	}
	err = s.update(ctx, func(c *runs.Change) error {
		if !c.IsFresh(read, entry.Server) {
			return errStale
		}
		c.Reuse(&entry, read)
		return nil
	})
	if errors.Is(err, errStale) {
		return false, nil
	}
	return err == nil, err
}

// prepare marks the entry failed if the call cannot be set up; nothing has been done then.
func (s *Step) prepare(ctx context.Context, call Call, entry *runs.Call) error {
	if call.Prepare == nil {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, s.Settings.Timeout())
	defer cancel()
	if err := call.Prepare(bounded); err != nil && ctx.Err() == nil {
		s.markFailed(entry, s.explain(bounded, call, err))
	}
	return ctx.Err()
}

// pause waits, and yields if the invocation would then be too short for a call.
// One that has done nothing yet does not yield, since the next would be no longer.
func (s *Step) pause(ctx context.Context, duration time.Duration) error {
	if duration > 0 {
		s.worked = true
		select {
		case <-time.After(min(duration, s.claim.Until.Sub(s.now())-recordingTime)):
		case <-ctx.Done():
		}
	}
	fits := s.claim.Until.Sub(s.now()) >= s.Settings.Timeout()+recordingTime
	if !fits && s.worked {
		return errYield
	}
	return ctx.Err()
}

func (s *Step) explain(bounded context.Context, call Call, err error) *fault.Error {
	failure := fault.As(err)
	switch {
	case bounded.Err() != nil:
		failure = fault.New(fault.Transient, fault.Timeout, "%s did not answer in time (timeout_seconds: %v)", call.Target, s.Settings.Timeout().Seconds())
	case failure == nil:
		failure = fault.New(fault.Transient, fault.ServiceUnavailable, "%s: %v", call.Target, err)
	default:
		return failure
	}
	failure.MayHaveActed = true
	return failure
}

func (s *Step) markFailed(entry *runs.Call, failure *fault.Error) {
	backoff := s.Settings.RetryPolicy.Delay(min(entry.Attempt, 20))
	backoff -= rand.N(backoff/2 + 1)
	entry.State, entry.Error, entry.EndedAt = runs.CallFailed, s.own(failure), s.now()
	entry.NotBefore = s.now().Add(max(backoff, failure.RetryAfter))
	if entry.Final = failure.RetryAfter > longestRetryAfter; entry.Final {
		entry.Error.Message += fmt.Sprintf(" (it asks us to wait %s)", failure.RetryAfter.Round(time.Second))
	}
}

// recordOutcome is accepted whatever has become of the run or the claim.
func (s *Step) recordOutcome(ctx context.Context, entry *runs.Call) error {
	entry.EndedAt = s.now()
	return s.handle.UpdateCall(ctx, entry.CallID, func(stored *runs.Call, record *runs.Step) bool {
		switch {
		case stored.Recorded:
			return false
		case stored.State == runs.CallIntended || stored.State == runs.CallUnknown:
			*stored = *entry
			if entry.State != runs.CallLost {
				record.CountAnswer(entry)
			}
		default:
			// The step has gone on without this call. Its cost counts; its result must not rewrite that history.
			stored.Usage = entry.Usage
		}
		stored.Recorded = true
		record.Usage.Add(entry.Usage)
		return true
	})
}
