package nodes

import (
	"slices"

	"agentforge/shared/code"
	"agentforge/shared/document"
)

// Middleware is a user's code that runs before and after. It is not set if Function is nil.
type Middleware struct {
	Function *Function
	// sides are those for which it has a function. Of a Lambda that cannot be told, so it has both.
	sides []Side
}

// Hook names the middleware's function for the side.
func (s Side) Hook() string {
	if s == WayIn {
		return "before"
	}
	return "after"
}

// UnmarshalNode reads a file's name, code, or {lambda: NAME}.
func (m *Middleware) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	d.Decode(key, node, &m.Function)
	for _, side := range []Side{WayIn, WayOut} {
		if m.Function.Lambda != "" || code.Binds(m.Function.Source, side.Hook()) {
			m.sides = append(m.sides, side)
		}
	}
}

// Has reports whether there is a function for the side.
func (m Middleware) Has(side Side) bool { return slices.Contains(m.sides, side) }

// UsesContext reports whether the function for the side may read or change the context.
func (m Middleware) UsesContext(side Side) bool {
	return m.Has(side) && (m.Function.Lambda != "" || !code.IgnoresContext(m.Function.Source, side.Hook()))
}

func (m Middleware) calls(side Side) Calls {
	if m.Has(side) {
		return CallsOut
	}
	return CallsNothing
}

func (m Middleware) check(c Check, side Side) {
	// Code with neither function, which may be code that cannot be read, is reported for its before.
	if m.Has(side) || (m.Function != nil && m.sides == nil && side == WayIn) {
		m.Function.checkEntry(c, "middleware", side.Hook())
	}
}

// MiddlewareOf returns a node's middleware, with only the functions that the node runs. It is not set if there are none.
func MiddlewareOf(spec Spec) (own Middleware) {
	wrapping, sides := WrappingOf(spec)
	for _, side := range sides {
		if wrapping.Middleware.Has(side) {
			own.Function, own.sides = wrapping.Middleware.Function, append(own.sides, side)
		}
	}
	return own
}

// Rewrites reports whether a node is an input node whose output is not its workflow's input, but what before has made of that.
func Rewrites(spec Spec) bool {
	input, is := spec.(*Input)
	return is && input.Around.Middleware.Has(WayIn)
}
