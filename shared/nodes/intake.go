package nodes

import (
	"agentforge/shared/document"
	"agentforge/shared/expr"
	"agentforge/shared/finding"
)

// Intake is the input of a node that is made from a template. It is what the template's expressions call input.
type Intake struct {
	// Mapping is nil for a node that takes what came in.
	Mapping *Mapping
	Schema  Schema
	// Reads are the references of the template's expressions to its input.
	Reads []Use
}

// IntakeOf returns the input of a node that is made from a template, or nil.
func IntakeOf(spec Spec) *Intake {
	switch spec := spec.(type) {
	case *Agent:
		return spec.Intake
	case *Router:
		return spec.Intake
	}
	return nil
}

func (i *Intake) uses() []Use {
	if i == nil {
		return nil
	}
	return i.Mapping.uses()
}

func (i *Intake) check(c Check) {
	if i != nil {
		i.Mapping.checkAgainst(i.Schema, "the template's input_schema", c)
	}
}

// Encloser is the document.Files of a template's settings, whose expressions have an input and params of their own.
type Encloser interface {
	Enclose(report finding.Report, at finding.Position, expression *expr.Expression)
}

func enclose(d document.Decoder, at finding.Position, expressions ...*expr.Expression) {
	if encloser, does := d.Files.(Encloser); does {
		for _, expression := range expressions {
			encloser.Enclose(d.Report, at, expression)
		}
	}
}
