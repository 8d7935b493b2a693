package flowtest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/runs"
)

// Runner runs test files.
type Runner struct {
	// Load reads and validates a workflow.
	Load func(path string) (*Subject, error)
	// Attach uploads files, each given as FIELD=PATH, and returns the input with their ids.
	Attach func(ctx context.Context, api *client.Client, input json.RawMessage, files []string) (json.RawMessage, error)
	// Only picks cases by name.
	Only  *regexp.Regexp
	Crash bool
	// Within, if set, is the folder outside which no case may name a file.
	Within string
}

// Suite is what came of a test file.
type Suite struct {
	File string `json:"file"`
	// Error says why no case could be run.
	Error    string       `json:"error,omitempty"`
	Findings finding.List `json:"findings,omitempty"`
	Cases    []Result     `json:"cases"`
	Coverage *Coverage    `json:"coverage,omitempty"`
}

// Result is what came of a case.
type Result struct {
	Name     string   `json:"name"`
	Passed   bool     `json:"passed"`
	Failures []string `json:"failures,omitempty"`
	Crashes  int      `json:"crashes,omitempty"`
	Seconds  float64  `json:"seconds"`

	steps []runs.StepView
}

// Run runs the cases of a test file, side by side.
func (r Runner) Run(ctx context.Context, file string) Suite {
	suite := Suite{File: file, Cases: []Result{}}
	subject, cases, err := r.read(&suite)
	if invalid, ok := errors.AsType[*finding.Invalid](err); ok {
		suite.Findings = invalid.Findings
	}
	if err != nil {
		suite.Error = err.Error()
		return suite
	}
	cases = slices.DeleteFunc(cases, func(c *Case) bool { return !r.Only.MatchString(c.name) })
	suite.Cases = make([]Result, len(cases))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range cases {
		group.Go(func() error {
			result, began := &suite.Cases[i], time.Now()
			if err := r.runCase(ctx, subject, c, result); err != nil {
				result.Failures = append(result.Failures, err.Error())
			}
			result.Name, result.Passed, result.Seconds = c.name, len(result.Failures) == 0, time.Since(began).Round(time.Millisecond).Seconds()
			return nil
		})
	}
	_ = group.Wait() // a case's error is one of its failures
	var steps []runs.StepView
	for _, result := range suite.Cases {
		steps = append(steps, result.steps...)
	}
	if len(cases) > 0 {
		suite.Coverage = coverageOf(subject.Program, steps)
	}
	return suite
}

func (r Runner) read(suite *Suite) (subject *Subject, cases []*Case, _ error) {
	path, err := WorkflowOf(suite.File)
	if err != nil {
		return nil, nil, err
	}
	if subject, err = r.Load(path); err != nil {
		return nil, nil, err
	}
	data, err := os.ReadFile(suite.File)
	if err != nil {
		return nil, nil, err
	}
	cases, suite.Findings = readCases(suite.File, data, subject, r.Within)
	return subject, cases, suite.Findings.Err()
}

func (r Runner) runCase(ctx context.Context, subject *Subject, c *Case, result *Result) (err error) {
	b, err := newBench(ctx, subject)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.discard()) }()
	order, err := r.prepare(ctx, b, c)
	if err != nil {
		return err
	}
	t := b.newTrial(c)
	run, _, err := b.try(ctx, t, order)
	if problem := refusal(err); problem != nil && t.run == "" {
		run = &runs.View{Summary: runs.Summary{Status: runs.Failed, Error: &fault.Error{Code: problem.Code, Message: problem.Detail}}}
	} else if err != nil {
		return err
	}
	o := newOutcome(run)
	if err := o.readDetails(ctx, b.api); err != nil {
		return err
	}
	result.steps, result.Failures = o.steps, slices.Concat(c.Expect.check(o), c.unasked(o, t.people))
	if r.Crash && t.run != "" && len(result.Failures) == 0 {
		result.Crashes, result.Failures = b.crashEverywhere(ctx, c, order, o)
	}
	return nil
}

// prepare saves the workflow and the case's files, and returns what starts its run.
func (r Runner) prepare(ctx context.Context, b *bench, c *Case) (wire.StartRun, error) {
	order := wire.StartRun{Context: c.Context, Scope: c.Scope, Script: c.replies}
	version, err := b.api.Push(ctx, b.subject.Program.Name, b.subject.Source, "")
	if err != nil {
		return order, err
	}
	if order.Version = version.Version; c.Input != nil {
		order.Input = c.Input.JSON()
	}
	order.Input, err = r.Attach(ctx, b.api, order.Input, c.uploads())
	return order, err
}
