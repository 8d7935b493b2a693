package graph

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// Block is a part of an arranged graph: a *Node, Sequence, Parallel or *Loop.
type Block interface {
	// Each calls visit for every node in the block.
	Each(visit func(*Node))
}

// Sequence is blocks that are considered one after another.
type Sequence []Block

// Parallel is blocks with no edges between them.
type Parallel []Block

// Loop is a body that is considered again while one of its back edges would run a node.
type Loop struct {
	Body Block
	Back []*Edge
}

// Each implements Block.
func (n *Node) Each(visit func(*Node)) { visit(n) }

// Each implements Block.
func (s Sequence) Each(visit func(*Node)) {
	for _, block := range s {
		block.Each(visit)
	}
}

// Each implements Block.
func (p Parallel) Each(visit func(*Node)) { Sequence(p).Each(visit) }

// Each implements Block.
func (l *Loop) Each(visit func(*Node)) { l.Body.Each(visit) }

// partialOrder says which items must be settled before which.
type partialOrder struct {
	items         []*item
	before, after []*bitset.BitSet
}

func newPartialOrder(items []*item) *partialOrder {
	p := &partialOrder{items: items}
	for range items {
		p.before, p.after = append(p.before, p.newSet()), append(p.after, p.newSet())
	}
	return p
}

func (p *partialOrder) newSet() *bitset.BitSet { return bitset.New(uint(len(p.items))) }

func (p *partialOrder) require(first, then uint) { p.before[then].Set(first) }

// decompose turns the order into sequences and parallels.
func (p *partialOrder) decompose() Block {
	for via := range p.items {
		for _, before := range p.before {
			if before.Test(uint(via)) {
				before.InPlaceUnion(p.before[via])
			}
		}
	}
	for then, before := range p.before {
		for first := range before.EachSet() {
			p.after[first].Set(uint(then))
		}
	}
	return p.split(p.newSet().SetAll())
}

func (p *partialOrder) split(set *bitset.BitSet) Block {
	if set.Count() == 1 {
		only, _ := set.NextSet(0)
		return p.items[only].block
	}
	ordered := func(i uint) *bitset.BitSet { return p.before[i].Union(p.after[i]) }
	if groups := p.components(set, ordered); len(groups) > 1 {
		return Parallel(p.splitEach(groups))
	}
	stages := p.components(set, func(i uint) *bitset.BitSet { return set.Difference(ordered(i)) })
	if len(stages) == 1 {
		late := p.deferrable(set)
		return Sequence{p.split(set.Difference(late)), p.split(late)}
	}
	p.sortStages(stages)
	return Sequence(p.splitEach(stages))
}

func (p *partialOrder) splitEach(sets []*bitset.BitSet) []Block {
	blocks := make([]Block, len(sets))
	for i, set := range sets {
		blocks[i] = p.split(set)
	}
	return blocks
}

func (p *partialOrder) components(set *bitset.BitSet, neighbours func(uint) *bitset.BitSet) []*bitset.BitSet {
	var found []*bitset.BitSet
	for left := set.Clone(); left.Any(); {
		start, _ := left.NextSet(0)
		component := p.newSet()
		left.Clear(start)
		for pending := []uint{start}; len(pending) > 0; pending = pending[1:] {
			component.Set(pending[0])
			joined := neighbours(pending[0]).Intersection(left)
			left.InPlaceDifference(joined)
			pending = joined.AppendTo(pending)
		}
		found = append(found, component)
	}
	return found
}

// sortStages relies on every item of an earlier stage having fewer items before it.
func (p *partialOrder) sortStages(stages []*bitset.BitSet) {
	depth := func(stage *bitset.BitSet) uint {
		member, _ := stage.NextSet(0)
		return p.before[member].Count()
	}
	slices.SortFunc(stages, func(a, b *bitset.BitSet) int { return cmp.Compare(depth(a), depth(b)) })
}

// deferrable picks what waits when a shape is neither a sequence nor a
// parallel: the instant nodes at its end if there are any, since that costs
// no time, else all that lies after two of its starting points.
func (p *partialOrder) deferrable(set *bitset.BitSet) *bitset.BitSet {
	late, starts := p.newSet(), p.newSet()
	for i := range set.EachSet() {
		if node, ok := p.items[i].block.(*Node); ok && node.Instant && p.after[i].IntersectionCardinality(set) == 0 {
			late.Set(i)
		}
		starts.SetTo(i, p.before[i].IntersectionCardinality(set) == 0)
	}
	if late.Any() {
		return late
	}
	for i := range set.EachSet() {
		late.SetTo(i, p.before[i].IntersectionCardinality(starts) > 1)
	}
	return late
}
