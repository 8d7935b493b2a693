package workspace_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/workspace"
)

const orders = "https://sqs.eu-west-1.amazonaws.com/123456789012/orders"

func TestAQueueIsKnownByItsARN(t *testing.T) {
	for address, want := range map[workspace.QueueURL]bool{
		orders: true, orders + "2": false,
		"https://sqs.us-gov-west-1.amazonaws.com/123456789012/orders":              false,
		"https://sqs.eu-west-1.amazonaws.com/210987654321/orders":                  false,
		"http://sqs.eu-west-1.localhost.localstack.cloud:4566/123456789012/orders": true,
		"http://127.0.0.1:4566/123456789012/orders":                                true,
	} {
		require.Equal(t, want, address.HasARN("arn:aws:sqs:eu-west-1:123456789012:orders"), address)
	}
}

func TestQueuesAreChecked(t *testing.T) {
	for queues, want := range map[string]string{
		`a: {url: "arn:aws:sqs:eu-west-1:123456789012:orders"}`:         "is not that of an SQS queue",
		`a: {url: "` + orders + `"}, b: {url: "` + orders + `"}`:        "has the url of another",
		`a: {url: "` + orders + `", dead_letter_url: "` + orders + `"}`: "would be read again",
		`"a#b": {url: "` + orders + `"}`:                                "cannot be called",
	} {
		_, findings := workspace.Parse("agentforge.yaml", []byte("queues: {"+queues+"}"))
		require.ErrorContains(t, findings.Err(), want)
	}
}
