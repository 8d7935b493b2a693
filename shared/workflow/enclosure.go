package workflow

import (
	"fmt"

	"agentforge/shared/document"
	"agentforge/shared/expr"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
)

// enclosure gives a template's expressions its input and its params, and keeps them from its user's nodes. It implements nodes.Encloser.
type enclosure struct {
	document.Files
	template *Template
	values   map[string]any
	intake   *nodes.Intake
	// read has the names of the params that an expression reads, and "" if one reads them all.
	read map[string]bool
}

func newEnclosure(beside document.Files, t *Template, values *document.Node, intake *nodes.Intake) *enclosure {
	fields, _ := values.Value().(map[string]any)
	return &enclosure{Files: beside, template: t, values: fields, intake: intake, read: map[string]bool{}}
}

func (e *enclosure) Enclose(report finding.Report, at finding.Position, expression *expr.Expression) {
	for _, ref := range expression.Enclose(e.values) {
		name := ref.Name(1)
		if ref.Name(0) != expr.ParamsRoot {
			e.intake.Reads = append(e.intake.Reads, nodes.Use{At: at, Refs: []expr.Ref{ref}})
		} else if e.read[name] = true; name != "" && e.values[name] == nil {
			report.Error(at, "unknown_param", fmt.Sprintf("the template has no param %q", name), e.template.Params.Suggest(name))
		}
	}
	for _, ref := range expression.Refs() {
		if root := ref.Name(0); root == "upstream" || root == nodes.ItemRoot {
			report.Error(at, "unknown_reference", "a template cannot read "+ref.String(), "read its input, which the node fills with input_mapping")
		}
	}
}

func (e *enclosure) warnUnused(report finding.Report) {
	for _, param := range e.template.Params {
		if param.Path == "" && !e.read[param.Name] && !e.read[""] {
			report.Warn(param.At, "no_effect", fmt.Sprintf("nothing uses the param %s", param.Name), fmt.Sprintf("give it a path, or write {{params.%s}} in a prompt", param.Name))
		}
	}
}

// Enclose hands on to the template, if the agent is one.
func (m mentioning) Enclose(report finding.Report, at finding.Position, expression *expr.Expression) {
	if inside, is := m.Files.(nodes.Encloser); is {
		inside.Enclose(report, at, expression)
	}
}
