package flowtest

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"agentforge/cmd/agentforge/client"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/script"
	"agentforge/shared/workspace"
)

// runID stands for the id of the run, which is another every time.
const runID = "RUN_ID"

// outcome is what came of a run.
type outcome struct {
	*runs.View
	// steps are those that began, each before the steps inside it.
	steps   []runs.StepView
	calls   []call
	context map[string]any
}

// call is an attempt at a call.
type call struct {
	runs.CallView
	step runs.StepID
}

func newOutcome(run *runs.View) *outcome {
	o := &outcome{View: run}
	o.addSteps(run.Steps)
	return o
}

func (o *outcome) addSteps(steps []runs.StepView) {
	for _, step := range steps {
		if !step.StartedAt.IsZero() || step.Status == runs.StepWaiting {
			o.steps = append(o.steps, step)
			o.addSteps(step.Steps)
		}
	}
}

// readDetails fetches the calls of each step, and the outputs that the view had no room for.
func (o *outcome) readDetails(ctx context.Context, api *client.Client) error {
	for i, step := range o.steps {
		detail, err := api.Step(ctx, o.ID, step.StepID)
		if err != nil {
			return err
		}
		o.steps[i].Input, o.steps[i].Output = detail.Input, detail.Output
		if given, _ := jsonvalue.Decode(detail.Context); given != nil { // only the input step has one
			o.context, _ = given.(map[string]any)
		}
		for _, made := range detail.Calls {
			o.calls = append(o.calls, call{made, step.StepID})
		}
	}
	return nil
}

// value decodes JSON from the run. What is not there is null.
func (o *outcome) value(data json.RawMessage) any {
	if o.ID != "" {
		data = bytes.ReplaceAll(data, []byte(o.ID), []byte(runID))
	}
	value, _ := jsonvalue.Decode(data)
	return value
}

func (o *outcome) output() any { return o.value(o.Output) }

func (o *outcome) path() []string {
	labels := []string{}
	for _, step := range o.steps {
		if step.Status != runs.StepCancelled {
			labels = append(labels, step.Label())
		}
	}
	return labels
}

func (o *outcome) waiting() []string {
	labels := []string{}
	for _, wait := range o.Waiting {
		labels = append(labels, wait.Label())
	}
	slices.Sort(labels)
	return labels
}

// keys lists what a script or an expectation may call the call, the most specific first. It is nil for one that no script can answer.
func (c call) keys() []string {
	switch {
	case c.Kind == runs.KindModel:
		return []string{c.step.Label(), c.step.Node}
	case c.Kind == runs.KindGuardrail && strings.HasPrefix(c.Target, script.GuardrailServer+"."):
		fallthrough
	case c.Kind == runs.KindTool || c.Kind == runs.KindWorkflow || (c.Kind == runs.KindFunction && strings.HasPrefix(c.Target, workspace.LambdaServer+".") && !strings.HasSuffix(c.Target, ".py")):
		return []string{c.step.Label() + ":" + c.Target, c.Target}
	}
	return nil
}

// counts is false for an attempt that was given up for a reason of the runtime's.
func (c call) counts() bool {
	return c.keys() != nil && (c.State != runs.CallLost || c.Reopened) && c.State != runs.CallIntended
}

func (o *outcome) callsOf(key string) (calls []call) {
	for _, c := range o.calls {
		if c.counts() && slices.Contains(c.keys(), key) {
			calls = append(calls, c)
		}
	}
	return calls
}

func (o *outcome) argumentsOf(calls []call) []any {
	arguments := []any{}
	for _, c := range calls {
		arguments = append(arguments, o.value(c.Arguments))
	}
	return arguments
}
