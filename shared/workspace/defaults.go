package workspace

import (
	"cmp"
	"slices"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/finding"
)

// What a node does when it has failed for good.
const (
	OnFailFail     = "fail"
	OnFailFallback = "fallback_branch"
	OnFailEscalate = "escalate"
	// OnFailRetryUpstream changes the graph, so only a node itself can ask for it.
	OnFailRetryUpstream = "retry_upstream"
)

// Defaults are the settings that a node takes from its workflow, or else from the workspace.
type Defaults struct {
	At finding.Position `json:"-"`
	// A call must end, and be recorded, within a Lambda's 15 minutes.
	TimeoutSeconds *float64     `json:"timeout_seconds" min:"0.001" max:"840" doc:"The longest that one call of a model, a tool or code may take."`
	OnFail         string       `json:"on_fail" enum:"fail,fallback_branch,retry_upstream,escalate" doc:"What a node does once it has failed for good."`
	RetryPolicy    *RetryPolicy `json:"retry_policy" doc:"How a failed call is tried again."`
	// RetryOptions is another spelling of RetryPolicy, into which Or turns it.
	RetryOptions *RetryOptions `json:"retry_options,omitempty" doc:"Another spelling of retry_policy, which counts attempts."`
}

func (d Defaults) retries() *RetryPolicy {
	if d.RetryOptions == nil {
		return d.RetryPolicy
	}
	policy := &RetryPolicy{Retrying: d.RetryOptions.Retrying}
	if d.RetryOptions.Attempts > 0 {
		policy.MaxRetries = new(d.RetryOptions.Attempts - 1)
	}
	return policy
}

// Or fills what is not set from fallback.
func (d Defaults) Or(fallback Defaults) Defaults {
	return Defaults{
		TimeoutSeconds: cmp.Or(d.TimeoutSeconds, fallback.TimeoutSeconds),
		OnFail:         cmp.Or(d.OnFail, fallback.OnFail),
		RetryPolicy:    cmp.Or(d.retries(), fallback.retries()),
	}
}

// Check reports what a node may say of itself, and defaults may not.
func (d Defaults) Check(report finding.Report) {
	if d.OnFail == OnFailRetryUpstream {
		report.Error(d.At, "invalid_value", "on_fail: retry_upstream cannot be a default", "set it on the nodes that need it")
	}
	d.CheckRetries(report)
}

// CheckRetries reports retry settings that contradict one another.
func (d Defaults) CheckRetries(report finding.Report) {
	if d.RetryPolicy != nil && d.RetryOptions != nil {
		report.Error(d.RetryOptions.At, "invalid_value", "retry_options is another spelling of retry_policy", "keep one")
	}
	if p := d.retries(); p != nil && p.MaxDelay != nil && p.InitialDelay != nil && *p.InitialDelay > *p.MaxDelay {
		report.Error(p.At, "invalid_value", "initial_delay is above max_delay", "lower it, or raise max_delay")
	}
}

// Timeout bounds one call; it is zero if none is set.
func (d Defaults) Timeout() time.Duration { return secondsOr(d.TimeoutSeconds, 0) }

func secondsOr(seconds *float64, fallback time.Duration) time.Duration {
	if seconds == nil {
		return fallback
	}
	return time.Duration(*seconds * float64(time.Second))
}

// RetryPolicy says how a failed call is tried again. Its methods work on nil.
type RetryPolicy struct {
	MaxRetries *int `json:"max_retries" max:"20" default:"2" doc:"How often a call may be repeated."`
	Retrying
}

// RetryOptions is a RetryPolicy that counts the first attempt too.
type RetryOptions struct {
	Attempts int `json:"attempts" min:"1" max:"21" default:"3" doc:"How often a call is made at most, with the first."`
	Retrying
}

// Retrying is what the two spellings share. The delays are in seconds, and a Lambda sits them out.
type Retrying struct {
	At              finding.Position `json:"-"`
	Backoff         string           `json:"backoff" enum:"exponential,fixed,none" default:"exponential" doc:"How the pause between attempts grows."`
	RetryableErrors []string         `json:"retryable_errors" enum:"rate_limit,timeout,service_unavailable" doc:"The errors that are retried. By default all of them."`
	InitialDelay    *float64         `json:"initial_delay,omitempty" max:"600" doc:"The seconds before the first retry. By default 0.5, or 1 if backoff is fixed."`
	MaxDelay        *float64         `json:"max_delay,omitempty" max:"600" doc:"The longest pause, in seconds. By default 30, or initial_delay if that is more."`
	RerunMiddleware bool             `json:"rerun_middleware,omitempty" default:"false" doc:"Runs the middleware's before again ahead of a retry."`
}

// RerunsMiddleware reports whether an agent's before runs again ahead of a retry.
func (p *RetryPolicy) RerunsMiddleware() bool { return p != nil && p.RerunMiddleware }

// Retries is how often a call may be repeated, or a model asked to repair its answer.
func (p *RetryPolicy) Retries() int {
	const byDefault = 2
	if p == nil || p.MaxRetries == nil {
		return byDefault
	}
	return *p.MaxRetries
}

// Covers reports whether the policy retries this failure.
func (p *RetryPolicy) Covers(failure *fault.Error) bool {
	return failure.Class == fault.Transient &&
		(p == nil || p.RetryableErrors == nil || slices.Contains(p.RetryableErrors, failure.Code))
}

// Delay is the longest pause before the given retry, counted from 1.
func (p *RetryPolicy) Delay(retry int) time.Duration {
	if p == nil {
		p = &RetryPolicy{}
	}
	first := secondsOr(p.InitialDelay, 500*time.Millisecond)
	longest := secondsOr(p.MaxDelay, max(first, 30*time.Second))
	switch p.Backoff {
	case "none":
		return 0
	case "fixed":
		return min(secondsOr(p.InitialDelay, time.Second), longest)
	}
	return min(first<<(retry-1), longest)
}
