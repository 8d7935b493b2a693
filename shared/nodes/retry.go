package nodes

import (
	"agentforge/shared/graph"
	"agentforge/shared/schema"
)

// PortExhausted is the port of a retry node that has no retries left.
const PortExhausted = "exhausted"

// Retry bounds a loop: it takes `again` MaxRetries times in a run, then `exhausted`.
type Retry struct {
	MaxRetries int `json:"max_retries" max:"10000" required:"say how often the loop may go round again, such as max_retries: 2" doc:"How often the loop may go round again in a run."`
}

// Ports implements Spec.
func (*Retry) Ports() []string { return []string{graph.Again, PortExhausted} }

// Uses implements Spec.
func (*Retry) Uses() []Use { return nil }

// Shape implements Spec.
func (*Retry) Shape() *schema.Shape {
	return schema.Object(map[string]*schema.Shape{"count": schema.Of("integer")})
}
