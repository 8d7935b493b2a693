//go:build !localstack

package e2e

import (
	"crypto/md5"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// sqsStandIn speaks SQS's JSON protocol, for sending, receiving and deleting.
type sqsStandIn struct {
	url string

	mutex    sync.Mutex
	queues   map[string][]*queued
	requests int
}

type queued struct {
	MessageId, ReceiptHandle, Body, MD5OfBody string
	MessageAttributes                         map[string]sqsAttribute

	delay    int
	received bool
}

type sqsAttribute struct{ DataType, StringValue string }

func newSQSStandIn(t *testing.T) *sqsStandIn {
	q := &sqsStandIn{queues: map[string][]*queued{}}
	server := httptest.NewServer(q)
	q.url = server.URL + "/000000000000/"
	t.Cleanup(server.Close)
	return q
}

func newQueued(body string, attributes ...string) *queued {
	message := &queued{MessageId: rand.Text(), ReceiptHandle: rand.Text(), Body: body, MD5OfBody: fmt.Sprintf("%x", md5.Sum([]byte(body))), MessageAttributes: map[string]sqsAttribute{}}
	for i := 0; i < len(attributes); i += 2 {
		message.MessageAttributes[attributes[i]] = sqsAttribute{"String", attributes[i+1]}
	}
	return message
}

// put takes copies, so putting a message twice delivers it twice.
func (q *sqsStandIn) put(queue string, messages ...*queued) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, message := range messages {
		q.queues[queue] = append(q.queues[queue], new(*message))
	}
}

func (q *sqsStandIn) contents(queue string) (messages []queued, requests int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, message := range q.queues[queue] {
		messages = append(messages, *message)
	}
	return messages, q.requests
}

func (q *sqsStandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		QueueUrl, MessageBody, ReceiptHandle string
		DelaySeconds                         int
		MessageAttributes                    map[string]sqsAttribute
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	operation, name, answer := strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "AmazonSQS."), path.Base(request.QueueUrl), object{}
	if operation == "ReceiveMessage" {
		time.Sleep(20 * time.Millisecond) // a long poll, cut short
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	switch q.requests++; {
	case operation == "SendMessage" && len(request.MessageAttributes) <= 10 && name != "absent":
		message := newQueued(request.MessageBody)
		message.MessageAttributes, message.delay = request.MessageAttributes, request.DelaySeconds
		q.queues[name], answer = append(q.queues[name], message), object{"MessageId": message.MessageId, "MD5OfMessageBody": message.MD5OfBody}
	case operation == "ReceiveMessage":
		var batch []*queued
		for _, message := range q.queues[name] {
			if !message.received && len(batch) < 10 {
				batch, message.received = append(batch, message), true
			}
		}
		answer["Messages"] = batch
	case operation == "DeleteMessage":
		q.queues[name] = slices.DeleteFunc(q.queues[name], func(message *queued) bool { return message.ReceiptHandle == request.ReceiptHandle })
	default:
		w.WriteHeader(http.StatusBadRequest)
		answer["__type"] = "com.amazonaws.sqs#InvalidParameterValue"
	}
	_ = json.NewEncoder(w).Encode(answer)
}
