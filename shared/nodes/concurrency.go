package nodes

// Concurrency is the settings that say which runs of a workflow may be under way together.
type Concurrency struct{}

// Check checks them.
func (Concurrency) Check(Check) {}
