// Package sqsqueue is the run queue on SQS.
package sqsqueue

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"agentforge/shared/runs"
)

// Queue implements runs.Queue.
type Queue struct {
	Client *sqs.Client
	URL    string
}

// Enqueue implements runs.Queue.
func (q *Queue) Enqueue(ctx context.Context, message runs.Dispatch) error {
	body, err := json.Marshal(message)
	if err == nil {
		_, err = q.Client.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &q.URL, MessageBody: new(string(body))})
	}
	return err
}
