// Package dispatch starts executions: for the messages of the run queue, and
// when Step Functions reports that an execution has ended badly.
package dispatch

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/aws/aws-lambda-go/events"

	"agentforge/shared/runs"
	"agentforge/shared/runs/stepfunctions"
	"agentforge/statemachines/task"
)

// Event is a batch from SQS, or a status change from EventBridge.
type Event struct {
	events.SQSEvent
	Detail *StatusChange `json:"detail"`
}

// StatusChange is the part of Step Functions' event that we read.
type StatusChange struct {
	Status string `json:"status"`
	Input  string `json:"input"`
	Error  string `json:"error"`
	Cause  string `json:"cause"`
}

// Handler is the function.
type Handler struct{ Runs *runs.Service }

// Handle reports the messages that should be delivered again; in the end they become dead letters.
func (h Handler) Handle(ctx context.Context, event Event) (response events.SQSEventResponse, err error) {
	if event.Detail != nil {
		return response, h.statusChanged(ctx, *event.Detail)
	}
	response.BatchItemFailures = []events.SQSBatchItemFailure{}
	for _, record := range event.Records {
		var message runs.Dispatch
		err := json.Unmarshal([]byte(record.Body), &message)
		if err == nil {
			err = h.Runs.Dispatch(ctx, message)
		}
		if err != nil {
			slog.ErrorContext(message.Logging(ctx), "a run could not be dispatched", "error", err)
			response.BatchItemFailures = append(response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: record.MessageId})
		}
	}
	return response, nil
}

// statusChanged copes with events that are late, repeated or out of order, since it names the epoch that ended.
func (h Handler) statusChanged(ctx context.Context, change StatusChange) error {
	var input task.Input
	if err := json.Unmarshal([]byte(change.Input), &input); err != nil {
		return err
	}
	return h.Runs.Dispatch(ctx, runs.Dispatch{
		Ref: runs.Ref{Workspace: input.Execution.Workspace, ID: input.Execution.Run}, After: input.Execution.Epoch,
		Died: true, Failure: stepfunctions.Ended(change.Status, change.Error, change.Cause).Failure,
	})
}
