// Package trigger takes what starts runs from outside: posts to webhooks, SQS messages, and the passing of time.
package trigger

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"time"
	_ "time/tzdata" // Lambda has no zone files

	"github.com/aws/aws-lambda-go/events"
	"golang.org/x/sync/errgroup"

	"agentforge/functions/gateway"
	"agentforge/shared/triggers"
	"agentforge/shared/workspace"
)

// horizon is the minute until the rule next fires, and some more in case that is late.
const horizon = 75 * time.Second

// Queues is the port to SQS.
type Queues interface {
	triggers.Sender
	Delay(ctx context.Context, to workspace.QueueURL, body []byte, by time.Duration) error
}

// Event is a request from API Gateway, a batch from SQS, or else the rule that fires each minute.
type Event struct {
	events.APIGatewayProxyRequest
	events.SQSEvent
}

// Handler is the function.
type Handler struct {
	Triggers triggers.Service
	Hooks    gateway.Proxy
	Queues   Queues
	// The stack's queues. Only the function itself may send to Ticks.
	Shared, DeadLetters, Ticks workspace.QueueURL
}

// Looked says how many ticks the rule has set an alarm for.
type Looked struct {
	Ticks int `json:"ticks"`
}

// Handle answers each event in the form that its source expects.
func (h Handler) Handle(ctx context.Context, event Event) (any, error) {
	switch {
	case event.HTTPMethod != "":
		return h.Hooks.Handle(ctx, event.APIGatewayProxyRequest)
	case len(event.Records) == 0:
		return h.setAlarms(ctx)
	case h.Ticks.HasARN(event.Records[0].EventSourceARN):
		return failures(h.ring(ctx, event.Records)), nil
	}
	kept, err := h.receive(ctx, event.Records)
	return failures(kept), err
}

func failures(ids []string) events.SQSEventResponse {
	response := events.SQSEventResponse{BatchItemFailures: []events.SQSBatchItemFailure{}}
	for _, id := range ids {
		response.BatchItemFailures = append(response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: id})
	}
	return response
}

// setAlarms sends a delayed message for each tick of the coming minute. No alarm sets the next, which Lambda would stop as a loop.
func (h Handler) setAlarms(ctx context.Context) (Looked, error) {
	alarms, err := h.Triggers.Alarms(ctx, horizon)
	var sending errgroup.Group
	sending.SetLimit(8)
	for _, alarm := range alarms {
		sending.Go(func() error {
			body, err := json.Marshal(alarm)
			if err != nil {
				return err
			}
			return h.Queues.Delay(ctx, h.Ticks, body, alarm.At.Sub(h.Triggers.Runs.Now()))
		})
	}
	return Looked{len(alarms)}, errors.Join(err, sending.Wait())
}

func (h Handler) ring(ctx context.Context, records []events.SQSMessage) (failed []string) {
	for _, record := range records {
		var alarm triggers.Alarm
		err := json.Unmarshal([]byte(record.Body), &alarm)
		if err == nil {
			err = h.Triggers.Ring(ctx, alarm)
		}
		if err != nil {
			slog.ErrorContext(ctx, "a schedule could not be fired, and stays due", "workspace", alarm.Workspace, "workflow", alarm.Workflow, "error", err)
			failed = append(failed, record.MessageId)
		}
	}
	return failed
}

func (h Handler) receive(ctx context.Context, records []events.SQSMessage) ([]string, error) {
	source := records[0].EventSourceARN
	batch := triggers.Batch{Shared: h.Shared.HasARN(source), DeadLetters: h.DeadLetters}
	if !batch.Shared {
		queues, err := h.Triggers.Queues(ctx)
		batch.Registered = slices.DeleteFunc(queues, func(queue triggers.Queue) bool { return !queue.URL.HasARN(source) })
		if err != nil && len(batch.Registered) == 0 {
			return nil, err
		}
	}
	for _, record := range records {
		message := triggers.Message{ID: record.MessageId, Body: record.Body, Attributes: map[string]triggers.Attribute{}}
		// A standard queue's messages may have groups too, which say nothing of order.
		if workspace.QueueURL(source).IsFIFO() {
			message.Group = record.Attributes["MessageGroupId"]
		}
		for name, value := range record.MessageAttributes {
			attribute := triggers.Attribute{Type: value.DataType, Binary: value.BinaryValue}
			if value.StringValue != nil {
				attribute.Text = *value.StringValue
			}
			message.Attributes[name] = attribute
		}
		batch.Messages = append(batch.Messages, message)
	}
	return h.Triggers.Receive(ctx, batch, h.Queues), nil
}
