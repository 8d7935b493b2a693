package nodes

import (
	"cmp"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/expr"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
)

// ItemRoot is the name of a map's item in its node's expressions.
const ItemRoot = "item"

// Nester is a Spec that runs other nodes, once for each of its items.
type Nester interface {
	// Concurrency is how many items may be under way at once, and MostItems how many there may be.
	Concurrency() int
	MostItems() int
}

// Map runs one node for each item of a list.
type Map struct {
	Items *Mapping       `json:"items" required:"say what to go through, such as items: \"{{workflow.input.tickets}}\"" doc:"A list, or an expression that gives one."`
	Node  *document.Node `json:"node" required:"describe the node to run for each item, with its type" doc:"What runs for each item, which it reads as item: any node but an input, an output or a retry."`
	// Each item's index lies in the execution state, and Step Functions runs 40 iterations at most.
	MaxItems       int      `json:"max_items" min:"1" max:"1000" default:"100" doc:"More items than this fail the map."`
	MaxConcurrency int      `json:"max_concurrency" min:"1" max:"40" default:"10" doc:"How many items are under way at once."`
	OnItemError    string   `json:"on_item_error" enum:"fail,continue" default:"fail" doc:"Whether an item's error fails the map, or is listed in its errors."`
	ExpectedItems  int      `json:"expected_items" min:"1" max:"1000" default:"10" doc:"How many items the estimate of a run's cost assumes."`
	OncePer        Template `json:"once_per" doc:"An item's key. An item whose key the map has taken in another run is left out."`

	// Each is the settings of Node, once they are read.
	Each Spec
}

// Concurrency implements Nester.
func (m *Map) Concurrency() int { return cmp.Or(m.MaxConcurrency, 10) }

// MostItems implements Nester.
func (m *Map) MostItems() int { return cmp.Or(m.MaxItems, 100) }

// EstimatedItems is the expected number of items and the highest. A list that is written out has its length for both.
func (m *Map) EstimatedItems() (usual, most int) {
	if m.Items.source.Kind == document.List {
		return len(m.Items.parts), len(m.Items.parts)
	}
	return min(cmp.Or(m.ExpectedItems, 10), m.MostItems()), m.MostItems()
}

// Ports implements Spec.
func (*Map) Ports() []string { return []string{PortOut, PortError} }

// Uses implements Spec. The map reads for its node.
func (m *Map) Uses() []Use {
	own := slices.Concat(m.Items.uses(), m.keyUses())
	if m.Each == nil {
		return own
	}
	return slices.Concat(own, withRoot(ItemRoot, m.Each.Uses()))
}

// keyUses keeps the item apart from the rest of what once_per names. The map reads that for itself, as it does its list:
// it has a say in which items run.
func (m *Map) keyUses() (uses []Use) {
	for _, use := range m.OncePer.uses() {
		for _, ref := range use.Refs {
			if uses = append(uses, Use{At: use.At, Refs: []expr.Ref{ref}}); ref.Name(0) == ItemRoot {
				uses[len(uses)-1].Extra = []string{ItemRoot}
			}
		}
	}
	return uses
}

// Shape implements Spec.
func (m *Map) Shape() *schema.Shape {
	items := schema.Of("array")
	if m.Each != nil {
		items.Items = m.Each.Shape()
	}
	errors := &schema.Shape{Types: []string{"array"}, Items: ErrorShape.With("index", schema.Of("integer"))}
	return schema.Object(map[string]*schema.Shape{"items": items, "errors": errors})
}

// Check implements Checker.
func (m *Map) Check(c Check) {
	if !m.Items.shape().MayBe("array") {
		c.Error(m.Items.source.At, "wrong_type", "items is not a list", "write a list, or one whole {{ }} that gives one")
	}
	if m.OncePer.Template != nil && !slices.ContainsFunc(m.keyUses(), func(use Use) bool { return use.Extra != nil }) {
		c.Error(m.OncePer.At, "invalid_value", "once_per does not read the item, so all items would have one key", `write a template such as "{{item.id}}"`)
	}
}

// Subflow runs another workflow as a part of this run.
type Subflow struct {
	At       finding.Position
	Workflow string `json:"workflow" required:"name a workflow, or a file beside this one" kind:"workflow" doc:"The workflow to run: a file beside this one, or a name."`
	Version  int    `json:"version" min:"1" doc:"The version of a saved workflow."`
	// The mapping may go by the name of what it gives.
	InputMapping *Mapping `json:"input_mapping" doc:"The workflow's input. By default what came in."`
	Input        *Mapping `json:"input" doc:"Another name for input_mapping."`

	// Takes and Gives are what the workflow says of its input and output, once it is read.
	Takes Schema
	Gives *schema.Shape
}

// Given is the mapping that gives the workflow its input, or nil.
func (s *Subflow) Given() *Mapping { return cmp.Or(s.InputMapping, s.Input) }

// Concurrency implements Nester.
func (*Subflow) Concurrency() int { return 1 }

// MostItems implements Nester.
func (*Subflow) MostItems() int { return 1 }

// Ports implements Spec.
func (*Subflow) Ports() []string { return []string{PortOut, PortError} }

// Uses implements Spec.
func (s *Subflow) Uses() []Use { return s.Given().uses() }

// Shape implements Spec.
func (s *Subflow) Shape() *schema.Shape { return s.Gives }

// Check implements Checker.
func (s *Subflow) Check(c Check) {
	if s.InputMapping != nil && s.Input != nil {
		c.Error(s.Input.source.At, "invalid_value", "input is another name for input_mapping", "keep one")
	}
	s.Given().checkAgainst(s.Takes, "the input of "+s.Workflow, c)
}
