package compiler

import (
	"encoding/json"
	"fmt"
	"strconv"

	"agentforge/shared/workflow"
	"agentforge/statemachines/asl"
	"agentforge/statemachines/task"
)

const itemPath = "$.item"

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
func (e *emitter) invoke(name, function string, payload map[string]any) *asl.State {
	payload["execution.$"], payload["slots.$"] = "$.execution", slotsRoot
	if e.prefix != "" {
		payload["parent.$"], payload["item.$"] = "$.parent", itemPath
	}
	return &asl.State{
		Name: name, Type: asl.Task, Resource: asl.Invoke,
		Parameters: map[string]any{"FunctionName": e.functions(function), "Payload": payload},
		ResultPath: asl.Discard,
	}
}

// nodeStates returns the Task that runs a node, and the one in which it waits. A
// token or a timeout only wakes the node, which then reads what was decided.
func (e *emitter) nodeStates(node *workflow.Node, slot string) (run, wait *asl.State) {
	name := e.prefix + node.ID
	wait = e.invoke(name+": wait", node.Function(), map[string]any{"op": task.Park, "node": node.ID, "token.$": "$$.Task.Token"})
	wait.Resource, wait.TimeoutSeconds, wait.Next = asl.InvokeAndWait, wakeSeconds, name
	wait.Retry = []asl.Retrier{{ErrorEquals: []string{task.Halt, asl.ErrTimeout}}, retryBusy, retryPlatform}
	wait.Catch = []asl.Catcher{{ErrorEquals: []string{asl.ErrTimeout}, ResultPath: asl.Discard, Next: name}}

	run = e.invoke(name, node.Function(), map[string]any{"node": node.ID})
	run.ResultSelector = map[string]any{"port.$": "$.Payload.port", "visit.$": "$.Payload.visit", "tick.$": "$.Payload.tick"}
	run.ResultPath = resultPath(slot)
	run.Retry = []asl.Retrier{{ErrorEquals: []string{task.Wait, task.Yield, task.Abort, task.Halt}}, retryBusy, retryPlatform}
	// A step that has yielded is woken as soon as it is parked. Its Catch could lead straight back, but
	// LocalStack takes a Catch that names its own state for a success, and goes on to the next node.
	run.Catch = []asl.Catcher{{ErrorEquals: []string{task.Wait, task.Yield}, ResultPath: asl.Discard, Next: wait.Name}}
	return run, wait
}

// itemsState returns the Map in which the items of a map, the one of a subflow, or an agent's call of a workflow run.
// Each starts with slots of its own and hands back only its name; results lie in the store.
func (e *emitter) itemsState(node *workflow.Node, program *workflow.Program, run *asl.State, slot string) *asl.State {
	for _, field := range []string{"next", "step", "items"} {
		run.ResultSelector[field+".$"] = "$.Payload." + field
	}
	e.bodies++
	body := newEmitter(program, e.whole, fmt.Sprintf("%d/", e.bodies))
	inner := scopeEmitter{emitter: body, path: slotsRoot, result: itemPath, end: body.prefix + "End of item"}
	return &asl.State{
		Type: asl.Map, ItemsPath: slot + ".items", MaxConcurrency: node.Concurrency(),
		ItemProcessor: inner.inner(body.top),
		ItemSelector: map[string]any{
			"execution.$": "$.execution", "parent.$": slot + ".step", "item.$": "$$.Map.Item.Value", "slots": body.slots.initial,
		},
		Catch:      []asl.Catcher{{ErrorEquals: []string{task.Abort}, ResultPath: asl.Discard, Next: run.Name}},
		ResultPath: asl.Discard, Next: run.Name,
	}
}
