package nodes

// Middleware is a user's code that runs before and after.
type Middleware struct{}

func (Middleware) calls(Side) Calls { return CallsNothing }

func (Middleware) check(Check, Side) {}
