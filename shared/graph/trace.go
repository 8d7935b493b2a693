package graph

// Visit is one visit of a node.
type Visit struct {
	Node   *Node
	Number int
	// Skipped marks a node that has only ever been passed over; the visit did not happen.
	Skipped bool
}

// Trace reads a run's progress from its checkpoints;
// it runs nothing. portOf gives the port of a visit that is finished. The
// result has the finished visits, the next visit of each branch that is not
// at its end, and the skipped nodes. The slots are those that a machine would have.
func Trace(plan Block, portOf func(node *Node, visit int) (port string, finished bool)) ([]Visit, Slots) {
	t := tracer{portOf: portOf, slots: Slots{}, seen: map[*Node]bool{}}
	t.settle(plan)
	ran := map[*Node]bool{}
	for _, visit := range t.visits {
		ran[visit.Node] = ran[visit.Node] || !visit.Skipped
	}
	var visits []Visit
	for _, visit := range t.visits {
		if !visit.Skipped || !ran[visit.Node] {
			visits = append(visits, visit)
		}
	}
	return visits, t.slots
}

type tracer struct {
	portOf func(*Node, int) (string, bool)
	slots  Slots
	tick   int
	seen   map[*Node]bool
	visits []Visit
}

// settle reports whether every node of the block has run or been skipped.
func (t *tracer) settle(block Block) bool {
	settled := true
	switch block := block.(type) {
	case *Node:
		settled = t.consider(block)
	case Sequence:
		for _, part := range block {
			settled = settled && t.settle(part)
		}
	case Parallel:
		for _, part := range block {
			settled = t.settle(part) && settled
		}
	case *Loop:
		for settled = t.settle(block.Body); settled && t.slots.Repeats(block); {
			settled = t.settle(block.Body)
		}
	}
	return settled
}

func (t *tracer) consider(node *Node) bool {
	first := !t.seen[node]
	t.seen[node] = true
	if !t.slots.Runs(node) {
		if first {
			t.visits = append(t.visits, Visit{Node: node, Number: 1, Skipped: true})
		}
		return true
	}
	number := t.slots[node.ID].Visit + 1
	t.visits = append(t.visits, Visit{Node: node, Number: number})
	port, finished := t.portOf(node, number)
	if finished {
		t.tick++
		t.slots[node.ID] = Slot{Port: port, Visit: number, Tick: t.tick}
	}
	return finished
}
