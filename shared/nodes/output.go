package nodes

import "agentforge/shared/schema"

// Output gives the run its result: its mapping, or what came in.
type Output struct {
	Mapping      *Mapping `json:"mapping"`
	OutputSchema Schema   `json:"output_schema"`
	// Delivers is false for an output that gives up, and so needs no evidence.
	Delivers *bool `json:"delivers"`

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
