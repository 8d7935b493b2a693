package nodes

import (
	"cmp"

	"agentforge/shared/schema"
)

// Transform makes a new value from earlier ones. With both settings, the mapping gives the function its value.
type Transform struct {
	Mapping      *Mapping  `json:"mapping" doc:"The new value, or what the function is given."`
	Function     *Function `json:"function" doc:"Code that makes the value: FILE.py, run(value, context) in place, or {lambda: NAME}."`
	OutputSchema Schema    `json:"output_schema" doc:"What the output must fit."`
}

// Ports implements Spec.
func (*Transform) Ports() []string { return []string{PortOut, PortError} }

// Calls implements Caller.
func (t *Transform) Calls() Calls {
	if t.Function != nil {
		return CallsOut
	}
	return CallsNothing
}

// Uses implements Spec.
func (t *Transform) Uses() []Use { return t.Mapping.uses() }

// Shape implements Spec.
func (t *Transform) Shape() *schema.Shape {
	if t.Function != nil {
		return t.OutputSchema.Shape()
	}
	return cmp.Or(t.OutputSchema.Shape(), t.Mapping.shape())
}

// Check implements Checker.
func (t *Transform) Check(c Check) {
	switch {
	case t.Function != nil:
		t.Function.check(c)
	case t.Mapping != nil:
		t.Mapping.checkAgainst(t.OutputSchema, "output_schema", c)
	default:
		c.Error(c.At, "missing_setting", c.Name+" has no mapping",
			`add the value that it makes, such as mapping: {text: "{{workflow.input.text}}"}, or a function`)
	}
}
