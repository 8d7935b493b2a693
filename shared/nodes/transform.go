package nodes

import (
	"cmp"

	"agentforge/shared/schema"
)

// Transform makes a new value from earlier ones.
type Transform struct {
	Mapping      *Mapping `json:"mapping" required:"add the value that it makes, such as mapping: {text: \"{{workflow.input.text}}\"}"`
	OutputSchema Schema   `json:"output_schema"`
}

// Ports implements Spec.
func (*Transform) Ports() []string { return []string{PortOut, PortError} }

// Uses implements Spec.
func (t *Transform) Uses() []Use { return t.Mapping.uses("") }

// Shape implements Spec.
func (t *Transform) Shape() *schema.Shape { return cmp.Or(t.OutputSchema.Shape(), t.Mapping.shape()) }

// Check implements Checker.
func (t *Transform) Check(c Check) { t.Mapping.checkAgainst(t.OutputSchema, c) }
