package nodes

// Trigger starts runs of a workflow's active version.
type Trigger struct{}

// CheckTriggers checks a workflow's triggers against its input.
func CheckTriggers(Check, []Trigger, *Input) {}
