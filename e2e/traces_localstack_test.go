//go:build localstack

package e2e

import (
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
)

// logged returns all that the deployment's functions have written to CloudWatch Logs.
func (s *stack) logged() string {
	ask := func(operation string, request object, answer any) {
		(&stack{t: s.t, url: cloud.endpoint}).post("/", request, "X-Amz-Target", "Logs_20140328."+operation, "Content-Type", "application/x-amz-json-1.1",
			"Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/"+cloud.Config.Region+"/logs/aws4_request, SignedHeaders=host, Signature=0",
		).into(s.t, http.StatusOK, answer)
	}
	var listed struct {
		LogGroups []struct{ LogGroupName string }
	}
	ask("DescribeLogGroups", object{}, &listed)
	var all strings.Builder
	for _, group := range listed.LogGroups {
		for request := (object{"logGroupName": group.LogGroupName}); request["nextToken"] != ""; {
			var page struct {
				Events    []struct{ Message string }
				NextToken string
			}
			ask("FilterLogEvents", request, &page)
			for _, e := range page.Events {
				all.WriteString(e.Message + "\n")
			}
			request["nextToken"] = page.NextToken
		}
	}
	require.NotEmpty(s.t, all.String(), "no function's log was found")
	return all.String()
}

// mailed returns all that SES has sent.
func (s *stack) mailed() string {
	sent := (&stack{t: s.t, url: cloud.endpoint}).get("/_aws/ses", "Authorization", "")
	require.Equal(s.t, http.StatusOK, sent.status)
	return string(sent.body)
}
