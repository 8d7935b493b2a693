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
	TimeoutSeconds *float64     `json:"timeout_seconds" min:"0.001" max:"840"`
	OnFail         string       `json:"on_fail" enum:"fail,fallback_branch,retry_upstream,escalate"`
	RetryPolicy    *RetryPolicy `json:"retry_policy"`
}

// Or fills what is not set from fallback.
func (d Defaults) Or(fallback Defaults) Defaults {
	return Defaults{
		TimeoutSeconds: cmp.Or(d.TimeoutSeconds, fallback.TimeoutSeconds),
		OnFail:         cmp.Or(d.OnFail, fallback.OnFail),
		RetryPolicy:    cmp.Or(d.RetryPolicy, fallback.RetryPolicy),
	}
}

// Check reports what a node may say of itself, and defaults may not.
func (d Defaults) Check(report finding.Report) {
	if d.OnFail == OnFailRetryUpstream {
		report.Error(d.At, "invalid_value", "on_fail: retry_upstream cannot be a default", "set it on the nodes that need it")
	}
}

// Timeout bounds one call; it is zero if none is set.
func (d Defaults) Timeout() time.Duration {
	if d.TimeoutSeconds == nil {
		return 0
	}
	return time.Duration(*d.TimeoutSeconds * float64(time.Second))
}

// RetryPolicy says how a failed call is tried again. Its methods work on nil.
type RetryPolicy struct {
	MaxRetries      *int     `json:"max_retries" max:"20"`
	Backoff         string   `json:"backoff" enum:"exponential,fixed,none"`
	RetryableErrors []string `json:"retryable_errors" enum:"rate_limit,timeout,service_unavailable"`
}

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
	const first, longest = 500 * time.Millisecond, 30 * time.Second
	switch {
	case p != nil && p.Backoff == "none":
		return 0
	case p != nil && p.Backoff == "fixed":
		return time.Second
	}
	return min(first<<(retry-1), longest)
}
