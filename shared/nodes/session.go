package nodes

// Session gives an agent the turns of earlier runs. Its methods work on nil.
type Session struct{}

func (*Session) uses() []Use { return nil }

func (*Session) check(Check) {}
