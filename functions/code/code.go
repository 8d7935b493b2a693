// Package code is the function that runs user code, apart from every role that grants anything.
package code

import (
	"context"
	"encoding/json"

	usercode "agentforge/shared/code"
	"agentforge/shared/code/remote"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
)

// Handler answers a remote.Request.
type Handler struct{ Runner usercode.Runner }

// Handle takes raw JSON, since Lambda's own decoding would round large integers.
func (h Handler) Handle(ctx context.Context, event json.RawMessage) (usercode.Outcome, error) {
	var request remote.Request
	if err := jsonvalue.DecodeInto(event, &request); err != nil {
		return usercode.Outcome{}, err
	}
	if request.TimeLimit != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, request.TimeLimit)
		defer cancel()
	}
	value, err := h.Runner.Run(ctx, request.Job)
	if found := fault.As(err); found != nil {
		return usercode.Outcome{Fault: found}, nil
	}
	if err != nil {
		return usercode.Outcome{}, err
	}
	result, err := jsonvalue.Encode(value)
	return usercode.Outcome{Result: result}, err
}
