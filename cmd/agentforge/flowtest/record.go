package flowtest

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"agentforge/cmd/agentforge/client"
	"agentforge/shared/money"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
)

// Recording is a past run as a case.
type Recording struct {
	Name, Workflow string
	// Gaps say what the case lacks, and why.
	Gaps []string

	written struct {
		Input   json.RawMessage     `json:"input,omitempty"`
		Context map[string]any      `json:"context,omitempty"`
		Scope   map[string]string   `json:"scope,omitempty"`
		Models  map[string][]reply  `json:"models,omitempty"`
		Tools   map[string][]reply  `json:"tools,omitempty"`
		People  map[string][]answer `json:"people,omitempty"`
		Expect  recordedExpectation `json:"expect"`
	}
}

type recordedExpectation struct {
	Status  runs.Status    `json:"status"`
	Error   *failure       `json:"error,omitempty"`
	Waiting []string       `json:"waiting,omitempty"`
	Path    []string       `json:"path,omitempty"`
	Output  any            `json:"output,omitempty"`
	Calls   map[string]any `json:"calls,omitempty"`
	Cost    *money.USD     `json:"cost_usd,omitempty"`
}

// Record reads a run that has ended or waits.
func Record(ctx context.Context, api *client.Client, id string) (*Recording, error) {
	run, err := api.Run(ctx, id, 0)
	if err != nil {
		return nil, err
	}
	if run.Status.Active() || run.Status == runs.Cancelled {
		return nil, fmt.Errorf("the run is %s; only one that has completed, has failed or waits can be recorded", run.Status)
	}
	o, r := newOutcome(run), &Recording{Name: "run " + run.ID, Workflow: run.Workflow}
	if err := o.readDetails(ctx, api); err != nil {
		return nil, err
	}
	for _, step := range o.steps {
		if step.Scope == "" && step.Type == nodes.InputType.Name {
			// Middleware may have made the output another value.
			if r.written.Input = step.Input; len(step.Input) == 0 {
				r.written.Input = step.Output
			}
			if step.Status != runs.StepCompleted {
				r.gap("the run did not get past its input node, so the case lacks the input")
			}
		}
	}
	r.written.Context, r.written.Scope = o.context, run.Scope
	r.addReplies(o)
	r.addExpectation(o)
	return r, r.addPeople(ctx, api, o)
}

func (r *Recording) gap(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Gaps, text) {
		r.Gaps = append(r.Gaps, text)
	}
}

// take is the replies that one node had from one model or tool, within one scope.
type take struct {
	scope       runs.Scope
	own, shared string
	replies     []reply
}

func (r *Recording) takes(o *outcome) (takes []take) {
	for _, c := range o.calls {
		if c.Withheld {
			r.gap("a guardrail has withheld the replies of %s", c.step.Label())
		} else if c.Kind == runs.KindGuardrail && c.keys() == nil && o.Error != nil && o.Error.Node == c.step.Node {
			r.gap("the judges of the guardrails of %s pass, unless they are given replies", c.step.Label())
		}
		// A workflow runs again in the case, on the replies of its own steps.
		if !c.counts() || c.Cached || c.Kind == runs.KindWorkflow {
			continue
		}
		keys := c.keys()
		i := slices.IndexFunc(takes, func(t take) bool { return t.scope == c.step.Scope && t.own == keys[0] })
		if i < 0 {
			i, takes = len(takes), append(takes, take{scope: c.step.Scope, own: keys[0], shared: keys[1]})
		}
		if c.Kind == runs.KindModel {
			takes[i].replies = append(takes[i].replies, o.modelReply(c))
		} else {
			takes[i].replies = append(takes[i].replies, c.toolReply())
		}
		if c.Error != nil && c.failure() == "" && c.Kind != runs.KindFunction {
			r.gap("a script cannot make a call of %s fail with %s", keys[0], c.Error.Code)
		}
	}
	return takes
}

// addReplies names steps only where their replies differ.
func (r *Recording) addReplies(o *outcome) {
	r.written.Models, r.written.Tools = map[string][]reply{}, map[string][]reply{}
	takes := r.takes(o)
	for _, t := range takes {
		differs := func(other take) bool { return other.shared == t.shared && !reflect.DeepEqual(other.replies, t.replies) }
		// A grant of server.* offers only the tools that are scripted under their plain names, so the first take keeps that.
		lists, apart := r.written.Tools, differs(takes[slices.IndexFunc(takes, func(first take) bool { return first.shared == t.shared })])
		if !isTool(t.shared) {
			lists, apart = r.written.Models, slices.ContainsFunc(takes, differs)
		}
		if slices.ContainsFunc(takes, func(other take) bool { return other.own == t.own && differs(other) }) {
			r.gap("%s had other replies in each round of a loop around it, and a script starts anew in each", t.own)
		}
		if apart {
			lists[t.own] = t.replies
		} else {
			lists[t.shared] = t.replies
		}
	}
}

func (r *Recording) addExpectation(o *outcome) {
	expect := recordedExpectation{Status: o.Status, Waiting: o.waiting(), Path: o.path(), Output: o.output(), Calls: map[string]any{}}
	if o.Error != nil {
		expect.Error = &failure{o.Error.Code, o.Error.Node}
	}
	for _, c := range o.calls {
		if !c.counts() {
			continue
		}
		key := c.keys()[1]
		if expect.Calls[key] != nil {
			continue
		}
		calls := o.callsOf(key)
		if expect.Calls[key] = len(calls); c.Kind == runs.KindTool || c.Kind == runs.KindWorkflow {
			expect.Calls[key] = expectedCalls{new(len(calls)), o.argumentsOf(calls)}
		}
	}
	switch {
	case o.Usage.CachedInputTokens > 0:
		r.gap("cost_usd is left out, since a script has no cached tokens")
	case o.Origin != nil:
		r.gap("cost_usd is left out, since a fork did not pay for all of its steps")
	default:
		expect.Cost = &o.Usage.Cost
	}
	r.written.Expect = expect
}
