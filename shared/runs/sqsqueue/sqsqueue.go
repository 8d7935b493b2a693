// Package sqsqueue is the run queue and the alarms on SQS.
package sqsqueue

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"agentforge/shared/runs"
)

// Queue implements runs.Queue and runs.Alarms, each on a queue of its own.
type Queue struct {
	Client *sqs.Client
	URL    string
}

// Enqueue implements runs.Queue.
func (q *Queue) Enqueue(ctx context.Context, message runs.Dispatch) error {
	return q.send(ctx, message, 0)
}

// Set implements runs.Alarms.
func (q *Queue) Set(ctx context.Context, ref runs.Ref, in time.Duration) error {
	return q.send(ctx, ref, in)
}

func (q *Queue) send(ctx context.Context, message any, delay time.Duration) error {
	body, err := json.Marshal(message)
	if err == nil {
		_, err = q.Client.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &q.URL, MessageBody: new(string(body)), DelaySeconds: int32(math.Ceil(delay.Seconds()))})
	}
	return err
}
