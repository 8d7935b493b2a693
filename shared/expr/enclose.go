package expr

import (
	"context"
	"maps"
	"slices"
)

const (
	// ParamsRoot is the name of a template package's params.
	ParamsRoot = "params"
	// OwnInput is where a scope has the input of a node that is made from a template package. No expression can name it.
	OwnInput = "own input"
)

// Enclose makes the expression one of a template package: its input is the scope's OwnInput, and it
// has params. It returns the references to those two, which Refs no longer lists.
func (e *Expression) Enclose(params map[string]any) (own []Ref) {
	inner := *e
	e.refs = slices.DeleteFunc(slices.Clone(e.refs), func(ref Ref) bool {
		switch root, field := ref.Name(0), ref.Name(1); {
		case root == "input" || root == ParamsRoot:
			own = append(own, ref)
		case root == "workflow" && field == "input":
			own = append(own, ref[1:])
		case root != "workflow" || field == "name":
			return false
		}
		return true
	})
	e.enclosed = func(ctx context.Context, outer Scope) (any, error) {
		scope := maps.Clone(outer)
		about, _ := outer["workflow"].(map[string]any)
		scope["input"], scope[ParamsRoot] = outer[OwnInput], params
		scope["workflow"] = map[string]any{"name": about["name"], "input": outer[OwnInput]}
		return inner.run(ctx, scope)
	}
	return own
}

// Expressions lists what stands in the template's {{ }}. The template may be nil.
func (t *Template) Expressions() []*Expression {
	if t == nil {
		return nil
	}
	return t.holes
}
