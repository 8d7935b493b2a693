package graphtest

import (
	"strings"

	"pgregory.net/rapid"
)

// deliveryEdges is the shape of a delivery workflow: three loops that overlap, and one path active at a time.
const deliveryEdges = `
	start.out>implement
	implement.a>test  implement.b>r_impl  implement.error>r_impl
	test.a>accept     test.b>r_env        test.error>r_env
	accept.a>score    accept.b>r_impl     accept.error>r_env
	score.a>person    score.b>r_review    score.error>r_review
	refine.a>score    refine.b>r_impl     refine.error>r_impl
	person.a>merged   person.b>r_review   person.error>closed
	r_impl.again>implement   r_env.again>test      r_review.again>refine
	r_impl.exhausted>closed  r_env.exhausted>closed  r_review.exhausted>closed`

// Delivery draws decisions for a workflow with three overlapping loops.
var Delivery = rapid.Custom(func(t *rapid.T) Graph {
	g := Graph{Nodes: []Node{{ID: "start", Type: "input"}, {ID: "merged", Type: "output"}, {ID: "closed", Type: "output"}}}
	for _, id := range []string{"implement", "test", "accept", "score", "refine", "person"} {
		node := Node{ID: id, Type: "router"}
		for range 5 {
			node.Choices = append(node.Choices, []string{"a", "a", "a", "b", "error"}[pick(t, 5)])
		}
		g.Nodes = append(g.Nodes, node)
	}
	for _, id := range []string{"r_impl", "r_env", "r_review"} {
		g.Nodes = append(g.Nodes, Node{ID: id, Type: "retry", MaxRetries: 1 + pick(t, 4)})
	}
	for edge := range strings.FieldsSeq(deliveryEdges) {
		ends := strings.FieldsFunc(edge, func(r rune) bool { return r == '.' || r == '>' })
		g.Edges = append(g.Edges, Edge{ends[0], ends[1], ends[2]})
	}
	return g
})

// Walk follows the edges of a graph in which one path is active at a time, with no notion of loops.
func (g Graph) Walk() (path []string) {
	visits := map[string]int{}
	for next := g.Nodes[0].ID; next != ""; {
		id := next
		visits[id]++
		path, next = append(path, id), ""
		for _, edge := range g.Edges {
			if edge.From == id && edge.Port == g.Node(id).Port(visits[id]) {
				next = edge.To
			}
		}
	}
	return path
}
