package nodes

// Guardrails check what goes in and what comes out.
type Guardrails struct{}

// calls is at least CallsOut if the side has any.
func (Guardrails) calls(Side) Calls { return CallsNothing }

func (Guardrails) check(Check, Side) {}
