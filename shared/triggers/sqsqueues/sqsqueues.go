// Package sqsqueues sends and receives the messages of triggers through SQS's API.
package sqsqueues

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/triggers"
	"agentforge/shared/workspace"
)

// Queues reaches queues in any region.
type Queues struct {
	Client *sqs.Client
	// Elsewhere takes a queue whose host is not AWS's, such as LocalStack's, to be served by that host.
	Elsewhere bool
}

func (q Queues) at(queue workspace.QueueURL) func(*sqs.Options) {
	return func(options *sqs.Options) {
		options.Region = cmp.Or(queue.Region(), options.Region, "us-east-1")
		if address, err := url.Parse(string(queue)); err == nil && q.Elsewhere && !strings.Contains(address.Host, ".amazonaws.com") {
			options.BaseEndpoint = new(address.Scheme + "://" + address.Host)
		}
	}
}

// Delay sends a message that arrives no sooner than a time from now.
func (q Queues) Delay(ctx context.Context, to workspace.QueueURL, body []byte, by time.Duration) error {
	input := &sqs.SendMessageInput{QueueUrl: new(string(to)), MessageBody: new(string(body)), DelaySeconds: int32(math.Ceil(max(by, 0).Seconds()))}
	_, err := q.Client.SendMessage(ctx, input, q.at(to))
	return err
}

// Send implements triggers.Sender.
func (q Queues) Send(ctx context.Context, to workspace.QueueURL, message triggers.Message) error {
	input := &sqs.SendMessageInput{QueueUrl: new(string(to)), MessageBody: &message.Body, MessageAttributes: map[string]types.MessageAttributeValue{}}
	for name, attribute := range message.Attributes {
		value := types.MessageAttributeValue{DataType: &attribute.Type, StringValue: &attribute.Text}
		if strings.HasPrefix(attribute.Type, "Binary") {
			value.StringValue, value.BinaryValue = nil, attribute.Binary
		}
		input.MessageAttributes[name] = value
	}
	if to.IsFIFO() {
		input.MessageGroupId, input.MessageDeduplicationId = new(cmp.Or(message.Group, message.ID)), new(jsonvalue.Hash(message))
	}
	_, err := q.Client.SendMessage(ctx, input, q.at(to))
	return err
}

// Poll waits for some messages, hands them to take, and deletes those whose ids that does not return.
func (q Queues) Poll(ctx context.Context, from workspace.QueueURL, take func([]triggers.Message) (kept []string)) error {
	received, err := q.Client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: new(string(from)), MaxNumberOfMessages: 10, WaitTimeSeconds: 20, MessageAttributeNames: []string{"All"},
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameMessageGroupId},
	}, q.at(from))
	if err != nil || len(received.Messages) == 0 {
		return err
	}
	var messages []triggers.Message
	receipts := map[string]*string{}
	for _, each := range received.Messages {
		message := triggers.Message{ID: aws.ToString(each.MessageId), Body: aws.ToString(each.Body), Attributes: map[string]triggers.Attribute{}}
		if from.IsFIFO() {
			message.Group = each.Attributes["MessageGroupId"]
		}
		for name, value := range each.MessageAttributes {
			message.Attributes[name] = triggers.Attribute{Type: aws.ToString(value.DataType), Text: aws.ToString(value.StringValue), Binary: value.BinaryValue}
		}
		messages, receipts[message.ID] = append(messages, message), each.ReceiptHandle
	}
	for _, id := range take(messages) {
		delete(receipts, id)
	}
	for _, receipt := range receipts {
		_, deleteErr := q.Client.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: new(string(from)), ReceiptHandle: receipt}, q.at(from))
		err = errors.Join(err, deleteErr)
	}
	return err
}
