package index

import (
	"context"
	"time"

	"agentforge/shared/store"
)

// TriggerFailure is a firing that started no run.
type TriggerFailure struct {
	At       time.Time `json:"at"`
	Version  int       `json:"version"`
	Delivery string    `json:"delivery" doc:"The id of the post or the message, or the time of the tick."`
	Code     string    `json:"code"`
	Message  string    `json:"message"`
}

func (x Index) failureKey(workflow, trigger string) store.Key {
	return x.key(failurePrefix + workflow + "#" + trigger)
}

// SetFailure replaces a trigger's last failure.
func (x Index) SetFailure(ctx context.Context, workflow, trigger string, failure TriggerFailure) error {
	return store.NewSession(x.Table).Update(ctx, func(tx *store.Tx) error {
		tx.Overwrite(x.failureKey(workflow, trigger), failure)
		return nil
	})
}

// Failure returns a trigger's last failure, or nil.
func (x Index) Failure(ctx context.Context, workflow, trigger string) (*TriggerFailure, error) {
	return store.Read[TriggerFailure](ctx, store.NewSession(x.Table), x.failureKey(workflow, trigger))
}
