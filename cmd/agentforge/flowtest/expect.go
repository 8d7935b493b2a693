package flowtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/money"
	"agentforge/shared/runs"
)

// expectation is what must come of a case. What it leaves out is not checked, but for the status.
type expectation struct {
	Status    runs.Status              `json:"status" enum:"completed,failed,waiting_for_approval,paused" doc:"The run's status. By default completed, or what error or waiting implies."`
	Error     *failure                 `json:"error" doc:"How the run fails."`
	Path      []string                 `json:"path" doc:"The steps that run, in order."`
	Output    *document.Node           `json:"output" doc:"The whole output."`
	OutputHas *document.Node           `json:"output_has" doc:"Some fields of the output, at any depth."`
	Calls     map[string]expectedCalls `json:"calls" doc:"The calls of a node, a step or a tool: a count, or {count, arguments}."`
	Cost      *expectedCost            `json:"cost_usd" doc:"What the run costs: an amount, or {max: AMOUNT}."`
	Waiting   []string                 `json:"waiting" doc:"The steps that wait once the answers have run out."`
}

// UnmarshalNode implements document.Unmarshaler.
func (e *expectation) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	d.Fields(key, node, e)
	// Here null is a value to expect.
	e.Output = node.Get("output")
}

type failure struct {
	Code string `json:"code,omitempty" doc:"The error's code."`
	Node string `json:"node,omitempty" doc:"The node that fails."`
}

// expectedCalls is a count, or has the arguments of each call too.
type expectedCalls struct {
	Count     *int  `json:"count,omitempty" doc:"How many calls there are."`
	Arguments []any `json:"arguments,omitempty" doc:"The arguments of each call."`
}

// UnmarshalNode implements document.Unmarshaler.
func (e *expectedCalls) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if node.Kind == document.Map {
		d.Fields(key, node, e)
	} else {
		d.Decode(key, node, &e.Count)
	}
}

// expectedCost is an amount, or {max: AMOUNT}.
type expectedCost struct {
	Amount money.USD `json:"max" required:"give the most that the run may cost" doc:"The most dollars that the run may cost."`
	exact  bool
}

// UnmarshalNode implements document.Unmarshaler.
func (e *expectedCost) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if e.exact = node.Kind != document.Map; e.exact {
		d.Decode(key, node, &e.Amount)
	} else {
		d.Fields(key, node, e)
	}
}

// check words each way in which the outcome is not as expected.
func (e expectation) check(o *outcome) []string {
	failures := e.checkStatus(o)
	add := func(more []string) { failures = append(failures, more...) }
	if e.Error != nil && o.Error != nil {
		wanted := failure{cmp.Or(e.Error.Code, o.Error.Code), cmp.Or(e.Error.Node, o.Error.Node)}
		add(compare("error", wanted, failure{o.Error.Code, o.Error.Node}))
	}
	if e.Waiting != nil {
		add(compare("waiting", slices.Sorted(slices.Values(e.Waiting)), slices.Sorted(slices.Values(o.waiting()))))
	}
	if e.Path != nil {
		add(compare("path", e.Path, o.path()))
	}
	if e.Output != nil {
		add(compare("output", e.Output.Value(), o.output()))
	}
	if e.OutputHas != nil {
		add(compare("output_has", e.OutputHas.Value(), cutTo(e.OutputHas.Value(), o.output())))
	}
	for _, key := range slices.Sorted(maps.Keys(e.Calls)) {
		wanted, made := e.Calls[key], o.callsOf(key)
		if wanted.Count != nil {
			add(compare("calls of "+key, *wanted.Count, len(made)))
		}
		if wanted.Arguments != nil {
			add(compare("arguments of "+key, wanted.Arguments, o.argumentsOf(made)))
		}
	}
	switch {
	case e.Cost == nil:
	case e.Cost.exact:
		add(compare("cost_usd", e.Cost.Amount, o.Usage.Cost))
	case o.Usage.Cost > e.Cost.Amount:
		failures = append(failures, fmt.Sprintf("cost_usd: expected at most %s, got %s", e.Cost.Amount.Decimal(), o.Usage.Cost.Decimal()))
	}
	return failures
}

func (e expectation) checkStatus(o *outcome) []string {
	wanted := e.Status
	switch {
	case wanted != "":
	case e.Error != nil:
		wanted = runs.Failed
	case len(e.Waiting) > 0 && o.Status == runs.Paused:
		wanted = runs.Paused
	case len(e.Waiting) > 0:
		wanted = runs.WaitingForApproval
	default:
		wanted = runs.Completed
	}
	if wanted == o.Status {
		if e.Error != nil && o.Error == nil {
			return []string{"error: expected one, and the run has none"}
		}
		return nil
	}
	text := fmt.Sprintf("status: expected %s, got %s", wanted, o.Status)
	if o.Error != nil {
		text += fmt.Sprintf("\n  %s: %s [%s]", cmp.Or(o.Error.Node, "the run"), o.Error.Message, o.Error.Code)
	}
	for _, wait := range o.Waiting {
		text += fmt.Sprintf("\n  %s waits (%s), and people has no answer for it: %s", wait.Label(), wait.Reason, wait.Message)
	}
	return []string{text}
}

// unasked words the answers of a case that its run had no use for. A script file is shared, so it may have more.
func (c *Case) unasked(o *outcome, answered *people) []string {
	type asker struct {
		scope     runs.Scope
		node, key string
	}
	counts, used := map[asker]int{}, map[string]int{}
	for _, made := range o.calls {
		if !made.counts() || made.Cached {
			continue
		}
		keys := made.keys()
		if c.Models[keys[0]] == nil && c.Tools[keys[0]] == nil {
			keys = keys[1:]
		}
		by := asker{made.step.Scope, made.step.Node, keys[0]}
		counts[by]++
		used[by.key] = max(used[by.key], counts[by])
	}
	return slices.Concat(leftOver("models", c.Models, used), leftOver("tools", c.Tools, used), leftOver("people", c.People, answered.used()))
}

func leftOver[T any](section string, lists map[string][]T, used map[string]int) (failures []string) {
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		if given := len(lists[key]); used[key] < given {
			failures = append(failures, fmt.Sprintf("%s.%s: %d of %d never asked for", section, key, given-used[key], given))
		}
	}
	return failures
}
