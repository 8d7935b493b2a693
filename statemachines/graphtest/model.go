package graphtest

import (
	"maps"
	"slices"
)

// Outcome is what a run of a graph must do.
type Outcome struct {
	// Ports lists, for each node that runs, the port of each of its visits.
	Ports map[string][]string
	// Saw lists, for each visit of a transform, the visits of the Watched nodes before it.
	Saw map[string][]map[string]int
}

// unit is a node, or a loop of units.
type unit struct {
	nodes []string
	body  []*unit
	back  []Edge
}

type model struct {
	Graph
	Outcome
	units []*unit
	// forward holds the edges that order units; waiting, the again edges that are not placed yet.
	forward, waiting []Edge
	closesLoop       map[Edge]bool
	innermost        map[string]*unit
	live, taken      map[Edge]bool
}

// Expect runs the graph by the rules in docs/workflows.md, one node at a time, with a plain set of live edges.
func (g Graph) Expect() Outcome {
	m := &model{
		Graph: g, Outcome: Outcome{map[string][]string{}, map[string][]map[string]int{}},
		closesLoop: map[Edge]bool{}, innermost: map[string]*unit{}, live: map[Edge]bool{}, taken: map[Edge]bool{},
	}
	for _, node := range g.Nodes {
		m.units = append(m.units, &unit{nodes: []string{node.ID}})
	}
	for _, edge := range g.Edges {
		if edge.Port == "again" {
			m.waiting = append(m.waiting, edge)
		} else {
			m.forward = append(m.forward, edge)
		}
	}
	for len(m.waiting) > 0 {
		m.foldSmallestLoop()
	}
	m.settle(m.units)
	return m.Outcome
}

func (u *unit) has(id string) bool { return slices.Contains(u.nodes, id) }

func (m *model) unitOf(id string) *unit {
	return m.units[slices.IndexFunc(m.units, func(u *unit) bool { return u.has(id) })]
}

func (m *model) reaches(from, to *unit) bool {
	seen := map[*unit]bool{from: true}
	for size := 0; size != len(seen); {
		size = len(seen)
		for _, edge := range m.forward {
			if seen[m.unitOf(edge.From)] {
				seen[m.unitOf(edge.To)] = true
			}
		}
	}
	return seen[to]
}

// cycleOf returns the loop that a retry node's again edges would close; it may be empty.
func (m *model) cycleOf(retry string) *unit {
	loop := &unit{}
	for _, u := range m.units {
		if m.reaches(u, m.unitOf(retry)) && slices.ContainsFunc(m.waiting, func(e Edge) bool { return e.From == retry && m.reaches(m.unitOf(e.To), u) }) {
			loop.body, loop.nodes = append(loop.body, u), append(loop.nodes, u.nodes...)
		}
	}
	return loop
}

func (m *model) foldSmallestLoop() {
	cycles := map[string]*unit{}
	for _, edge := range m.waiting {
		cycles[edge.From] = m.cycleOf(edge.From)
	}
	retry := slices.MinFunc(slices.Sorted(maps.Keys(cycles)), func(a, b string) int { return len(cycles[a].nodes) - len(cycles[b].nodes) })
	loop := cycles[retry]
	var later []Edge
	for _, edge := range m.waiting {
		switch inside := loop.has(edge.From) && loop.has(edge.To); {
		case inside && m.reaches(m.unitOf(edge.To), m.unitOf(edge.From)):
			loop.back, m.closesLoop[edge] = append(loop.back, edge), true
		case inside || edge.From == retry:
			m.forward = append(m.forward, edge)
		default:
			later = append(later, edge)
		}
	}
	if m.waiting = later; len(loop.nodes) == 0 {
		return
	}
	m.units = append(slices.DeleteFunc(m.units, func(u *unit) bool { return slices.Contains(loop.body, u) }), loop)
	for _, id := range loop.nodes {
		if m.innermost[id] == nil {
			m.innermost[id] = loop
		}
	}
}

// settle considers each unit once everything before it has been.
func (m *model) settle(units []*unit) {
	for left := slices.Clone(units); len(left) > 0; {
		next := slices.IndexFunc(left, func(u *unit) bool {
			return !slices.ContainsFunc(m.forward, func(e Edge) bool {
				return u.has(e.To) && !u.has(e.From) && slices.ContainsFunc(left, func(other *unit) bool { return other.has(e.From) })
			})
		})
		current := left[next]
		left = slices.Delete(left, next, next+1)
		if current.body == nil {
			m.consider(m.Node(current.nodes[0]))
		}
		for again := current.body != nil; again; {
			m.settle(current.body)
			again = slices.ContainsFunc(current.back, func(e Edge) bool { return m.live[e] && m.runs(m.Node(e.To)) })
		}
	}
}

func (m *model) runs(node Node) bool {
	some, all := node.Type == "input", true
	for _, edge := range m.Edges {
		if edge.To == node.ID {
			fromOutside := m.innermost[node.ID] != nil && !m.innermost[node.ID].has(edge.From)
			some = some || m.live[edge]
			all = all && (m.live[edge] || m.closesLoop[edge] || (fromOutside && m.taken[edge]))
		}
	}
	return some && (all || !node.JoinAll)
}

func (m *model) consider(node Node) {
	if !m.runs(node) {
		return
	}
	if node.Type == "transform" {
		saw := map[string]int{}
		for _, source := range m.Watched(node.ID) {
			saw[source] = len(m.Ports[source])
		}
		m.Saw[node.ID] = append(m.Saw[node.ID], saw)
	}
	port := node.Port(len(m.Ports[node.ID]) + 1)
	m.Ports[node.ID] = append(m.Ports[node.ID], port)
	for _, edge := range m.Edges {
		if edge.To == node.ID {
			m.live[edge] = false
		}
		if edge.From == node.ID {
			m.live[edge], m.taken[edge] = edge.Port == port, edge.Port == port
		}
	}
}
