package nodes

import "agentforge/shared/schema"

// Input is where a run starts. Its output is the run's input, or what middleware makes of that.
type Input struct {
	Schema Schema `json:"schema" doc:"What the run's input must fit."`
	Trust  string `json:"trust" enum:"trusted,untrusted" default:"untrusted" doc:"Whether the input may reach a write that no person has seen."`

	// Around is the workflow's.
	Around Wrapping
}

// Calls implements Caller.
func (i *Input) Calls() Calls { return i.Around.calls(WayIn) }

// Check implements Checker.
func (i *Input) Check(c Check) { i.Around.check(c, WayIn) }

// Ports implements Spec.
func (*Input) Ports() []string { return []string{PortOut} }

// Uses implements Spec.
func (*Input) Uses() []Use { return nil }

// Shape implements Spec.
func (i *Input) Shape() *schema.Shape { return Promised(i).Shape() }
