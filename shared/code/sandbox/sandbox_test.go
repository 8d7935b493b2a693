package sandbox

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/code"
	"agentforge/shared/fault"
)

const endless = "while True: pass"

func TestMain(m *testing.M) {
	ServeIfChild()
	os.Exit(m.Run())
}

func job(body string) code.Job {
	return code.Job{Name: "f.py", Source: "def run(value, context):\n  " + body, Entry: "run", Arguments: []any{json.Number("9007199254740993"), nil}}
}

func within(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

func requireFault(t *testing.T, err error, class fault.Class, name string) {
	t.Helper()
	require.True(t, fault.Is(err, name), "got %v", err)
	require.Equal(t, class, fault.As(err).Class)
}

func TestRunawayCodeFailsAlone(t *testing.T) {
	for name, test := range map[string]struct{ body, code string }{
		"growing list":      {"items = []\n  while True: items.append('a' * 10000)", code.OutOfMemory},
		"huge string":       {"return len('a' * 300_000_000)", code.OutOfMemory},
		"huge list":         {"return len([0] * 1_000_000_000)", code.OutOfMemory},
		"refused size":      {"return len('a' * 100_000_000_000)", code.OutOfMemory},
		"impossible size":   {"return len(list(range(1 << 60)))", code.OutOfMemory},
		"endless recursion": {"return run(value, context)", code.Failed},
		"deep value":        {"for _ in range(500_000): value = (value,)\n  return str(value)", code.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Runner{}.Run(within(t, time.Minute), job(test.body))
			requireFault(t, err, fault.Fatal, test.code)

			value, err := Runner{}.Run(t.Context(), job("return value + 2"))
			require.NoError(t, err)
			assert.Equal(t, json.Number("9007199254740995"), value)
		})
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	value, err := Runner{}.Run(t.Context(), job("kept = ['a' * 1_000_000 for _ in range(100)]\n  for _ in range(600): value = 'b' * 1_000_000\n  return len(kept)"))
	require.NoError(t, err)
	assert.Equal(t, json.Number("100"), value)
}

func TestATimeoutComesBeforeTheDeadline(t *testing.T) {
	ctx := within(t, 2*time.Second)
	_, err := Runner{}.Run(ctx, job(endless))
	require.NoError(t, ctx.Err())
	requireFault(t, err, fault.Fatal, code.Timeout)
}

func TestCancellingIsNoFaultAndEndsTheChild(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	_, err := Runner{}.Run(ctx, job(endless))
	require.ErrorIs(t, err, context.Canceled)
	takeAllTurns(t)
}

func TestWaitingIsNotTheCodesTimeout(t *testing.T) {
	takeAllTurns(t)
	_, err := Runner{}.Run(within(t, 50*time.Millisecond), job("pass"))
	requireFault(t, err, fault.Transient, fault.ServiceUnavailable)
}

// takeAllTurns returns once no child is left.
func takeAllTurns(t *testing.T) {
	for range cap(turns) {
		turns <- struct{}{}
		t.Cleanup(func() { <-turns })
	}
}

func TestAChildEndsWhenItsParentsPipeCloses(t *testing.T) {
	child := exec.CommandContext(within(t, time.Minute), os.Args[0])
	child.Env = []string{marker + "=1"}
	lifeline, err := child.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, json.NewEncoder(lifeline).Encode(job(endless)))
	require.NoError(t, lifeline.Close())
	output, err := child.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "the parent is gone")
}
