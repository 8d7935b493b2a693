package nodes

// Side is the way into or out of what is wrapped.
type Side string

// The sides.
const (
	WayIn  Side = "input"
	WayOut Side = "output"
)

// Wrapping is what is done around a workflow or an agent: on each side its guardrails, and then its middleware.
// A workflow's is done by its input node and its output nodes.
type Wrapping struct {
	Guardrails Guardrails `json:"guardrails" doc:"Checks of what goes in and what comes out."`
	Middleware Middleware `json:"middleware" doc:"Code that defines before or after: FILE.py, in place, or {lambda: NAME}."`
}

func (w Wrapping) calls(side Side) Calls {
	return max(w.Guardrails.calls(side), w.Middleware.calls(side))
}

func (w Wrapping) check(c Check, sides ...Side) {
	for _, side := range sides {
		w.Guardrails.check(c, side)
		w.Middleware.check(c, side)
	}
}

// WrappingOf returns what a node does besides its own work, and on which sides.
func WrappingOf(spec Spec) (Wrapping, []Side) {
	switch spec := spec.(type) {
	case *Input:
		return spec.Around, []Side{WayIn}
	case *Output:
		return spec.Around, []Side{WayOut}
	}
	if acting := ActingOf(spec); acting != nil {
		return acting.Wrapping, []Side{WayIn, WayOut}
	}
	return Wrapping{}, nil
}
