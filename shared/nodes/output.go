package nodes

import "agentforge/shared/schema"

// Output gives the run its result: its mapping, or what came in.
type Output struct {
	Mapping      *Mapping `json:"mapping" doc:"The run's result. By default what came in."`
	OutputSchema Schema   `json:"output_schema" doc:"What the result must fit."`
	// Delivers is false for an output that gives up, and so needs no evidence.
	Delivers *bool `json:"delivers" default:"true" doc:"False for an output that only gives up, and so needs no evidence."`

	// Around is the workflow's.
	Around Wrapping
}

// Calls implements Caller.
func (o *Output) Calls() Calls { return o.Around.calls(WayOut) }

// Ports implements Spec.
func (*Output) Ports() []string { return nil }

// Uses implements Spec.
func (o *Output) Uses() []Use { return o.Mapping.uses() }

// Shape implements Spec.
func (o *Output) Shape() *schema.Shape {
	if o.Around.Middleware.Has(WayOut) {
		return nil
	}
	return o.Mapping.shape()
}

// Check implements Checker.
func (o *Output) Check(c Check) {
	o.Mapping.checkAgainst(o.OutputSchema, "output_schema", c)
	o.Around.check(c, WayOut)
}
