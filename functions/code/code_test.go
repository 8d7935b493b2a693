package code_test

import (
	"context"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/functions/code"
	usercode "agentforge/shared/code"
	"agentforge/shared/code/remote"
	"agentforge/shared/code/sandbox"
	"agentforge/shared/fault"
	"agentforge/shared/invoke"
)

func TestMain(m *testing.M) {
	sandbox.ServeIfChild()
	os.Exit(m.Run())
}

type invoker func(context.Context, []byte) ([]byte, error)

func (i invoker) Invoke(ctx context.Context, _ invoke.Target, payload []byte) ([]byte, error) {
	return i(ctx, payload)
}

// function knows of its caller's deadline only what the event says, as on Lambda.
func function(ctx context.Context, payload []byte) ([]byte, error) {
	return lambda.NewHandler(code.Handler{Runner: sandbox.Runner{}}.Handle).Invoke(context.WithoutCancel(ctx), payload)
}

func run(ctx context.Context, through invoker, body string) (any, error) {
	return remote.Runner{Invoker: through, Function: "code"}.Run(ctx, usercode.Job{
		Name: "f.py", Source: "def run(value, context): " + body, Entry: "run", Arguments: []any{json.Number("9007199254740993"), nil},
	})
}

func TestResultsAndFaultsComeBack(t *testing.T) {
	for body, want := range map[string]any{"return [value]": []any{json.Number("9007199254740993")}, "pass": nil} {
		value, err := run(t.Context(), function, body)
		require.NoError(t, err)
		assert.Equal(t, want, value)
	}
	_, err := run(t.Context(), function, "raise KeyError('a')")
	assert.Equal(t, fault.New(fault.Fatal, usercode.Failed, "f.py:1: KeyError: a"), err)
}

func TestTheCallersTimeLimitHolds(t *testing.T) {
	silent := func(ctx context.Context, _ []byte) ([]byte, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	for _, through := range []invoker{function, silent} {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		_, err := run(ctx, through, "\n  while True: pass")
		assert.NoError(t, ctx.Err())
		assert.True(t, fault.Is(err, usercode.Timeout), "got %v", err)
		cancel()
	}
}

func TestTheFunctionsOwnTroubleMayBeRetried(t *testing.T) {
	for _, trouble := range []error{&invoke.Failure{Aborted: true}, &fault.Error{Class: fault.Transient, MayHaveActed: true}} {
		_, err := run(t.Context(), func(context.Context, []byte) ([]byte, error) { return nil, trouble }, "pass")
		assert.Equal(t, fault.Transient, fault.As(err).Class)
		assert.False(t, fault.As(err).MayHaveActed)
	}
}
