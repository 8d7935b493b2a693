package interpreter_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"agentforge/statemachines/asl"
	"agentforge/statemachines/interpreter"
)

var shorthand = strings.NewReplacer(
	"TASK", `"Type": "Task", "Resource": "`+asl.Invoke+`"`,
	"WAIT", `"Type": "Task", "Resource": "`+asl.InvokeAndWait+`", "Parameters": {"FunctionName": "park", "Payload": {"token.$": "$$.Task.Token"}}`,
)

func definition(states string) []byte {
	return []byte(`{"StartAt": "a", "States": {` + shorthand.Replace(states) + `}}`)
}

func prepare(t *testing.T, states string, invoke interpreter.Invoker) *interpreter.Execution {
	t.Helper()
	machine, err := interpreter.Load(definition(states))
	require.NoError(t, err)
	return machine.NewExecution("t", invoke)
}

func tokenOf(payload []byte) string {
	var body struct{ Token string }
	_ = json.Unmarshal(payload, &body)
	return body.Token
}

func TestRefusesASLThatItDoesNotImplement(t *testing.T) {
	for states, want := range map[string]string{
		`"a": {"Type": "Succeed"}`:                                            "not supported",
		`"a": {"Type": "Pass", "InputPath": "$.x", "End": true}`:              "unknown field",
		`"a": {"Type": "Pass", "Next": "nowhere"}`:                            "does not exist",
		`"a": {"Type": "Pass", "OutputPath": "$..x", "End": true}`:            "not supported",
		`"a": {"Type": "Task", "Resource": "arn:other", "End": true}`:         "not supported",
		`"a": {TASK, "Parameters": {"x.$": "States.Array(1)"}, "End": true}`:  "not supported",
		`"a": {"Type": "Choice", "Choices": [{"Not": {}, "Next": "a"}]}`:      "unknown field",
		`"a": {"Type": "Parallel", "Branches": [], "Catch": [], "End": true}`: "only a Task",
	} {
		_, err := interpreter.Load(definition(states))
		require.ErrorContains(t, err, want, states)
	}
}

func TestRetriesWithBackoffThenCatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var at []time.Duration
		output, err := prepare(t, `
			"a": {TASK, "End": true,
				"Retry": [{"ErrorEquals": ["Other"], "MaxAttempts": 0}, {"ErrorEquals": ["States.ALL"], "MaxAttempts": 3, "MaxDelaySeconds": 3}],
				"Catch": [{"ErrorEquals": ["Busy"], "ResultPath": null, "Next": "b"}]},
			"b": {"Type": "Pass", "Result": 1, "ResultPath": "$.caught.here", "End": true}`,
			func(context.Context, string, []byte) ([]byte, error) {
				at = append(at, time.Since(start)/time.Second)
				return nil, &interpreter.Error{Name: "Busy"}
			}).Run(t.Context(), []byte(`{"kept": true}`))
		require.NoError(t, err)
		require.Equal(t, []time.Duration{0, 1, 3, 6}, at)
		require.JSONEq(t, `{"kept": true, "caught": {"here": 1}}`, string(output))
	})
}

func TestFailsWhereStepFunctionsWould(t *testing.T) {
	catchAll := `"Catch": [{"ErrorEquals": ["States.ALL"], "ResultPath": null, "Next": "b"}], "End": true}, "b": {"Type": "Pass", "End": true}`
	for states, want := range map[string]string{
		`"a": {"Type": "Choice", "Choices": [{"Variable": "$.no", "StringEquals": "x", "Next": "a"}], "Default": "a"}`: asl.ErrRuntime,
		`"a": {TASK, "Parameters": {"Payload.$": "$.no"}, ` + catchAll:                                                 asl.ErrRuntime,
		`"a": {TASK, ` + catchAll: asl.ErrDataLimit,
	} {
		_, err := prepare(t, states, func(context.Context, string, []byte) ([]byte, error) {
			return json.Marshal(strings.Repeat("x", asl.MaxStateBytes))
		}).Run(t.Context(), []byte(`{}`))
		require.ErrorContains(t, err, want, states)
	}
}

func TestATokenMayBeAnsweredBeforeItsFunctionReturns(t *testing.T) {
	var execution *interpreter.Execution
	var accepted []bool
	execution = prepare(t, `"a": {WAIT, "End": true}`, func(_ context.Context, _ string, payload []byte) ([]byte, error) {
		accepted = []bool{execution.SendTaskSuccess(tokenOf(payload)), execution.SendTaskSuccess(tokenOf(payload))}
		return []byte("{}"), nil
	})
	_, err := execution.Run(t.Context(), []byte(`{}`))
	require.NoError(t, err)
	require.Equal(t, []bool{true, false}, accepted)
}

// In twoBranches one branch waits for a token, for up to a minute, while the other works.
const twoBranches = `"a": {"Type": "Parallel", "End": true, "Branches": [
	{"StartAt": "wait", "States": {"wait": {WAIT, "TimeoutSeconds": 60, "End": true}}},
	{"StartAt": "work", "States": {"work": {TASK, "Parameters": {"FunctionName": "work"}, "End": true}}}]}`

func TestAWaitBesideWork(t *testing.T) {
	for name, test := range map[string]struct {
		work func(wake func() bool) error
		want string
	}{
		"is idle once the work is done": {func(func() bool) error { return nil }, interpreter.ErrIdle.Error()},
		"can be woken meanwhile":        {func(wake func() bool) error { wake(); return nil }, ""},
		"times out":                     {func(func() bool) error { <-time.After(time.Hour); return nil }, asl.ErrTimeout},
		"ends when the work fails":      {func(func() bool) error { return &interpreter.Error{Name: "Halt"} }, "Halt"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var execution *interpreter.Execution
				tokens := make(chan string, 1)
				execution = prepare(t, twoBranches, func(_ context.Context, function string, payload []byte) ([]byte, error) {
					if function == "park" {
						tokens <- tokenOf(payload)
						return []byte("{}"), nil
					}
					synctest.Wait()
					return []byte("{}"), test.work(func() bool { return execution.SendTaskSuccess(<-tokens) })
				})
				_, err := execution.Run(t.Context(), []byte(`{}`))
				if test.want == "" {
					require.NoError(t, err)
					return
				}
				require.ErrorContains(t, err, test.want)
				require.False(t, execution.SendTaskSuccess(<-tokens))
			})
		})
	}
}
