package validate

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"agentforge/shared/expr"
	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/schema"
	"agentforge/shared/workflow"
)

// checkReferences wants expressions to name only ancestors, and only fields that are declared.
func checkReferences(c checker) {
	r := references{checker: c, roots: c.rootShapes(), outputs: map[string]*schema.Shape{}, uncertain: c.afterDanglingEdges()}
	for _, node := range c.typed() {
		r.outputs[node.ID] = node.Spec.Shape()
		if node.Flow.Wired(nodes.PortError) {
			r.outputs[node.ID] = r.outputs[node.ID].With("error", nodes.ErrorShape)
		}
	}
	for _, node := range c.typed() {
		ancestors := node.Flow.Ancestors(graph.AnyEdge)
		for _, use := range node.Spec.Uses() {
			for _, ref := range use.Refs {
				r.check(node, ancestors, use, ref)
			}
		}
		if intake := nodes.IntakeOf(node.Spec); intake != nil {
			for _, use := range intake.Reads {
				checkFields(c.report.For(node.ID), use.At, use.Refs[0], 1, intake.Schema.Shape())
			}
		}
	}
}

type references struct {
	checker
	roots, outputs map[string]*schema.Shape
	uncertain      *bitset.BitSet
}

func (c checker) rootShapes() map[string]*schema.Shape {
	type fields = map[string]*schema.Shape
	var input *schema.Shape
	if inputs := c.OfType(nodes.InputType); len(inputs) == 1 {
		spec, _ := inputs[0].Spec.(*nodes.Input)
		input = spec.Schema.Shape()
	}
	text, number := schema.Of("string"), schema.Of("number")
	return fields{
		"input":     input,
		"context":   nil,
		"workflow":  schema.Object(fields{"input": input, "name": text}),
		"execution": schema.Object(fields{"id": text, "cost_usd": number}),
		"node":      schema.Object(fields{"id": text, "name": text, "visit": number}),
	}
}

func (r references) check(node *workflow.Node, ancestors *bitset.BitSet, use nodes.Use, ref expr.Ref) {
	report, root := r.report.For(node.ID), ref.Name(0)
	if shape, everywhere := r.roots[root]; everywhere {
		checkFields(report, use.At, ref, 1, shape)
		return
	}
	if root != "upstream" {
		if !slices.Contains(use.Extra, root) {
			report.Error(use.At, "unknown_reference", root+" has no value here", "read an earlier node with upstream.ID.output")
		}
		return
	}
	source := r.Node(ref.Name(1))
	switch {
	case ref.Name(1) == "":
		report.Error(use.At, "unknown_reference", "upstream is used without a node's id", "write upstream.ID.output")
	case source == nil:
		report.Error(use.At, "unknown_reference", fmt.Sprintf("%s names %q, which is not a node", ref, ref.Name(1)),
			finding.Suggest(ref.Name(1), r.NodeIDs()))
	case !source.Flow.Within(ancestors) && !node.Flow.Within(r.uncertain):
		report.Error(use.At, "not_upstream", fmt.Sprintf("%s reads %s, but %s is not upstream of it", node.ID, ref, source.ID),
			fmt.Sprintf("add a path from %s to %s", source.ID, node.ID))
	default:
		checkFields(report, use.At, ref, 2, schema.Object(map[string]*schema.Shape{"output": r.outputs[source.ID]}))
	}
}

// checkFields follows ref from position start, where the value has the given shape.
func checkFields(report finding.Report, at finding.Position, ref expr.Ref, start int, shape *schema.Shape) {
	for i := start; i < len(ref); i++ {
		name, isField := ref[i].(string)
		next, possible := shape.Item()
		if isField {
			next, possible = shape.Field(name)
		}
		switch {
		case possible:
			shape = next
			continue
		case isField && shape.MayBe("object"):
			fix := "declare it"
			if names := shape.FieldNames(); len(names) > 0 {
				fix = finding.Suggest(name, names)
			}
			if ref.Name(0) == "upstream" && i == start {
				fix = "write " + slices.Insert(slices.Clone(ref), i, any("output")).String()
			}
			report.Error(at, "unknown_field", fmt.Sprintf("%s declares no field %q", ref[:i], name), fix)
		default:
			report.Error(at, "unknown_field", fmt.Sprintf("%s is of type %s, so there is no %s", ref[:i], shape.TypeName(), ref[:i+1]),
				"use "+ref[:i].String()+" itself")
		}
		return
	}
}
