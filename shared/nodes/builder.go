package nodes

import "agentforge/shared/schema"

// BuilderType is not among Types: only a workflow of AgentForge's own can have it.
var BuilderType = &Type{Name: "builder", New: newSpec[Builder]}

// Builder drafts a workflow, as the run's input asks.
type Builder struct{}

// Ports implements Spec.
func (*Builder) Ports() []string { return []string{PortOut, PortError} }

// Calls implements Caller.
func (*Builder) Calls() Calls { return CallsModel }

// Uses implements Spec.
func (*Builder) Uses() []Use { return nil }

// Shape implements Spec.
func (*Builder) Shape() *schema.Shape { return nil }
