package awslambda_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
	"agentforge/shared/invoke"
	"agentforge/shared/invoke/awslambda"
)

var target = invoke.Target{Function: "score"}

func serve(t *testing.T, handler http.HandlerFunc) (*httptest.Server, aws.Config) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server, aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
}

func call(ctx context.Context, config aws.Config) error {
	_, err := awslambda.New(config).Invoke(ctx, target, []byte("{}"))
	return err
}

func assertFault(t *testing.T, err error, class fault.Class, code string, acted bool) {
	t.Helper()
	found := fault.As(err)
	require.NotNil(t, found, "got %v", err)
	assert.Equal(t, []any{class, code, acted}, []any{found.Class, found.Code, found.MayHaveActed}, found.Message)
}

func TestLazyLoadsOnFirstUseAndHonoursTheTarget(t *testing.T) {
	other, _ := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the default endpoint was called") })
	server, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/2015-03-31/functions/score/invocations", r.URL.Path)
		assert.Regexp(t, `Credential=late/\d+/eu-west-1/lambda/`, r.Header.Get("Authorization"))
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "early", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1", "AWS_ENDPOINT_URL": other.URL,
		"AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	invoker := awslambda.Lazy()
	t.Setenv("AWS_ACCESS_KEY_ID", "late")
	response, err := invoker.Invoke(t.Context(), invoke.Target{Function: "score", Region: "eu-west-1", Endpoint: server.URL}, []byte("[1]"))
	require.NoError(t, err)
	assert.Equal(t, "[1]", string(response))
}

func TestRefusalsAreClassifiedAndNeverRetried(t *testing.T) {
	for name, test := range map[string]struct {
		status int
		class  fault.Class
		code   string
		acted  bool
	}{
		"TooManyRequestsException":    {429, fault.Transient, fault.RateLimit, false},
		"ResourceNotFoundException":   {404, fault.Fatal, "lambda_not_found", false},
		"AccessDeniedException":       {403, fault.Permission, "tool_unauthorized", false},
		"UnrecognizedClientException": {403, fault.Permission, "tool_unauthorized", false},
		"RequestTooLargeException":    {413, fault.Fatal, "lambda_rejected", false},
		"ResourceConflictException":   {409, fault.Transient, fault.ServiceUnavailable, false},
		"ServiceException":            {500, fault.Transient, fault.ServiceUnavailable, true},
	} {
		var calls atomic.Int32
		_, config := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.Header().Set("X-Amzn-Errortype", name)
			http.Error(w, `{"message": "no"}`, test.status)
		})
		config.RetryMaxAttempts = 3
		assertFault(t, call(t.Context(), config), test.class, test.code, test.acted)
		assert.EqualValues(t, 1, calls.Load(), name)
	}
}

func TestFunctionErrors(t *testing.T) {
	for payload, want := range map[string]*invoke.Failure{
		`{"errorType": "KeyError", "errorMessage": "a"}`:          {Type: "KeyError", Message: "a"},
		`{"errorType": "Sandbox.Timedout", "errorMessage": "a"}`:  {Type: "Sandbox.Timedout", Message: "a", Aborted: true},
		`{"errorType": "Runtime.ExitError", "errorMessage": "a"}`: {Type: "Runtime.ExitError", Message: "a", Aborted: true},
		`{"errorMessage": "Task timed out"}`:                      {Type: "Unhandled", Message: "Task timed out", Aborted: true},
		`garbled`:                                                 {Type: "Unhandled", Message: "garbled", Aborted: true},
	} {
		_, config := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
			_, _ = io.WriteString(w, payload)
		})
		assert.Equal(t, want, call(t.Context(), config))
	}
}

func TestOnlyARequestThatWentOutMayHaveActed(t *testing.T) {
	server, config := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	assertFault(t, call(t.Context(), config), fault.Transient, fault.ServiceUnavailable, true)

	expired, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	assertFault(t, call(expired, config), fault.Transient, fault.Timeout, false)

	server.Close()
	assertFault(t, call(t.Context(), config), fault.Transient, fault.ServiceUnavailable, false)

	config.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, errors.New("none") })
	assertFault(t, call(t.Context(), config), fault.Permission, "tool_unauthorized", false)
}
