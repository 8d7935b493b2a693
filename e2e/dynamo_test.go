//go:build localstack

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/stretchr/testify/require"

	"agentforge/localstack"
	"agentforge/shared/store/dynamo"
	"agentforge/shared/store/storetest"
)

func TestDynamoDBAndS3Conform(t *testing.T) {
	t.Parallel()
	storetest.Table(t, cloud.services.Runs.Table)
	storetest.Blobs(t, cloud.services.Bucket)
}

// moodyDynamoDB does, in turn, what the real service does and emulators do not.
type moodyDynamoDB struct {
	forward http.Handler

	mutex    sync.Mutex
	requests map[string]int
	injected map[string]int
}

var moods = map[string][]string{
	"TransactWriteItems": {"conflict", "", "lost reply", "", "throttled", "", "throttled item", "", ""},
	"Query":              {"short page", "empty page", "", "throttled", "short page"},
	"GetItem":            {"", "", "", "throttled", ""},
}

func (m *moodyDynamoDB) next(call awsCall) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	operation := call.operation()
	mood := moods[operation][m.requests[operation]%len(moods[operation])]
	if mood == "empty page" && call.body["ExclusiveStartKey"] == nil {
		mood = ""
	}
	// Any read that may be behind is: it sees nothing. That includes every read of an index.
	if operation != "TransactWriteItems" && (call.body["ConsistentRead"] != true || call.body["IndexName"] != nil) {
		mood = "stale"
	}
	m.requests[operation]++
	m.injected[mood]++
	return mood
}

func (m *moodyDynamoDB) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call, _ := readCall(r)
	answer := func(status int, body object) {
		w.Header().Set("Content-Type", "application/x-amz-json-1.0")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}
	const prefix = "com.amazonaws.dynamodb.v20120810#"
	cancel := func(reason string) {
		answer(http.StatusBadRequest, object{"__type": prefix + "TransactionCanceledException", "CancellationReasons": []object{{"Code": reason}}})
	}
	switch m.next(call) {
	case "conflict":
		cancel("TransactionConflict")
	case "throttled item":
		cancel("ThrottlingError")
	case "throttled":
		answer(http.StatusBadRequest, object{"__type": prefix + "ProvisionedThroughputExceededException"})
	case "lost reply":
		m.forward.ServeHTTP(httptest.NewRecorder(), r)
		answer(http.StatusInternalServerError, object{"__type": prefix + "InternalServerError"})
	case "stale":
		answer(http.StatusOK, object{})
	case "empty page":
		answer(http.StatusOK, object{"Items": []object{}, "LastEvaluatedKey": call.body["ExclusiveStartKey"]})
	case "short page":
		call.body["Limit"] = 1
		data, _ := json.Marshal(call.body)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
		fallthrough
	default:
		m.forward.ServeHTTP(w, r)
	}
}

func TestDynamoDBConformsUnderTheRealServicesFaults(t *testing.T) {
	t.Parallel()
	moody := &moodyDynamoDB{forward: forwardTo(cloud.endpoint), requests: map[string]int{}, injected: map[string]int{}}
	server := httptest.NewServer(moody)
	defer server.Close()
	config := localstack.Config(server.URL)
	// The SDK's own retries, without their pauses and their quota, which this many faults would use up.
	config.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) { o.MaxBackoff, o.RateLimiter = 1, ratelimit.None })
	}
	storetest.Table(t, dynamo.New(config, cloud.outputs["TableName"]))
	for _, mood := range []string{"conflict", "throttled", "throttled item", "lost reply", "short page", "empty page"} {
		require.Positive(t, moody.injected[mood], mood)
	}
	require.Zero(t, moody.injected["stale"], "no read may be eventually consistent")
}
