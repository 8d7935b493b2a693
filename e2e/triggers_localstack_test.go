//go:build localstack

package e2e

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/require"

	"agentforge/shared/triggers"
	"agentforge/shared/triggers/sqsqueues"
	"agentforge/shared/workspace"
)

const shortInterval = "5s"

// keepTime does now what the stack's rule does each minute.
func (s *stack) keepTime() {
	response, failed, err := cloud.Invoke(s.t.Context(), "trigger", []byte("{}"))
	require.NoError(s.t, err)
	require.False(s.t, failed, "%s", response)
}

func sendMessage(t *testing.T, to, body string, attributes ...string) {
	message := triggers.Message{Body: body, Attributes: map[string]triggers.Attribute{}}
	for i := 0; i < len(attributes); i += 2 {
		message.Attributes[attributes[i]] = triggers.Attribute{Type: "String", Text: attributes[i+1]}
	}
	require.NoError(t, sqsqueues.Queues{Client: sqs.NewFromConfig(cloud.Config)}.Send(t.Context(), workspace.QueueURL(to), message))
}

func TestTheStacksQueueStartsRunsAndSaysWhyALetterIsDead(t *testing.T) {
	t.Parallel()
	s, queue := newBareStack(t), cloud.outputs["TriggerQueueUrl"]
	s.activateTriggers("{type: sqs}")
	require.Equal(t, []string{queue}, s.triggers()[0].QueueURLs)
	address := []string{"workspace", s.cloud().workspace, "workflow", "test"}
	sendMessage(t, queue, `{"bad": 1}`, address...)
	sendMessage(t, queue, `{"n": 1}`, append(address, "idempotency_key", "once")...)
	sendMessage(t, queue, `{"n": 1}`, append(address, "idempotency_key", "once")...)

	var letters []types.Message
	require.Eventually(t, func() bool {
		received, err := sqs.NewFromConfig(cloud.Config).ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{
			QueueUrl: new(cloud.outputs["TriggerDeadLettersUrl"]), WaitTimeSeconds: 5, MessageAttributeNames: []string{"All"},
		})
		if err == nil {
			letters = received.Messages
		}
		return len(letters) > 0
	}, 3*time.Minute, 50*time.Millisecond)
	require.Equal(t, `{"bad": 1}`, *letters[0].Body)
	require.Contains(t, *letters[0].MessageAttributes["agentforge_error"].StringValue, "invalid_input: ")
	all := s.triggeredRuns(1)
	require.Len(t, all, 1)
	require.Equal(t, "trigger:sqs", all[0].StartedBy)
}

func TestAQueueOfOnesOwnIsMappedToTheTriggerFunction(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	name := "orders-" + s.cloud().workspace
	queue, err := sqs.NewFromConfig(cloud.Config).CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &name})
	require.NoError(t, err)
	s.configure(`queues: {orders: {url: "` + *queue.QueueUrl + `"}}`)
	s.activateTriggers("{type: sqs, queue: orders}")
	_, err = lambda.NewFromConfig(cloud.Config).CreateEventSourceMapping(t.Context(), &lambda.CreateEventSourceMappingInput{
		FunctionName: cloud.Function("trigger"), EventSourceArn: new(arn("sqs", name)),
		FunctionResponseTypes: []lambdatypes.FunctionResponseType{lambdatypes.FunctionResponseTypeReportBatchItemFailures},
	})
	require.NoError(t, err)
	sendMessage(t, *queue.QueueUrl, "an order")
	require.Equal(t, json.RawMessage(`"an order"`), s.triggeredRuns(1)[0].Output.Input)
}
