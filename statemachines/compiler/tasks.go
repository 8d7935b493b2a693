package compiler

import (
	"encoding/json"
	"strconv"

	"agentforge/statemachines/asl"
	"agentforge/statemachines/task"
)

// A wait wakes this often, so that even a lost token only delays its run.
const wakeSeconds = 7 * 24 * 60 * 60

var (
	// A claim lasts 15 minutes at most, as does an invocation that takes up the account's concurrency. These attempts outlast both.
	retryBusy = asl.Retrier{ErrorEquals: []string{task.Busy, "Lambda.TooManyRequestsException"}, MaxAttempts: 60, BackoffRate: 1.3, MaxDelaySeconds: 30}
	// What is left is the platform: Lambda crashed or timed out, or the
	// store failed. Models and tools are retried by the function, never here.
	retryPlatform = asl.Retrier{ErrorEquals: []string{asl.ErrAll}, MaxAttempts: 5, JitterStrategy: "FULL"}
)

func resultPath(path string) json.RawMessage { return json.RawMessage(strconv.Quote(path)) }

// invoke is a Task that sends a task.Request with the given fields.
func invoke(name, function string, payload map[string]any) *asl.State {
	payload["execution.$"], payload["slots.$"] = "$.execution", slotsRoot
	return &asl.State{
		Name: name, Type: asl.Task, Resource: asl.Invoke,
		Parameters: map[string]any{"FunctionName": function, "Payload": payload},
		ResultPath: asl.Discard,
	}
}

// nodeStates returns the Task that runs a node, and the one in which it waits. A
// token or a timeout only wakes the node, which then reads what was decided.
func nodeStates(id, function, slot string) (run, wait *asl.State) {
	wait = invoke(id+": wait", function, map[string]any{"op": task.Park, "node": id, "token.$": "$$.Task.Token"})
	wait.Resource, wait.TimeoutSeconds, wait.Next = asl.InvokeAndWait, wakeSeconds, id
	wait.Retry = []asl.Retrier{{ErrorEquals: []string{task.Halt, asl.ErrTimeout}}, retryBusy, retryPlatform}
	wait.Catch = []asl.Catcher{{ErrorEquals: []string{asl.ErrTimeout}, ResultPath: asl.Discard, Next: id}}

	run = invoke(id, function, map[string]any{"node": id})
	run.ResultSelector = map[string]any{"port.$": "$.Payload.port", "visit.$": "$.Payload.visit", "tick.$": "$.Payload.tick"}
	run.ResultPath = resultPath(slot)
	run.Retry = []asl.Retrier{{ErrorEquals: []string{task.Wait, task.Yield, task.Halt}}, retryBusy, retryPlatform}
	run.Catch = []asl.Catcher{
		{ErrorEquals: []string{task.Wait}, ResultPath: asl.Discard, Next: wait.Name},
		{ErrorEquals: []string{task.Yield}, ResultPath: asl.Discard, Next: id},
	}
	return run, wait
}
