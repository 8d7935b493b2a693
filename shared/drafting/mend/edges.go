package mend

import (
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// connect adds an edge.
func (m *mender) connect(from, to string) {
	if edges := m.root.Get("edges"); edges == nil || edges.Kind != document.List {
		m.root.Set("edges", &document.Node{Kind: document.List})
	}
	if edges, edge := m.root.Get("edges"), text(from+" -> "+to); !holds(edges, edge) {
		edges.Items = append(edges.Items, edge)
	}
}

// interpose leads an edge through another node, wherever it is written. An again edge that on_fail implies stays as it is.
func (m *mender) interpose(w *workflow.Workflow, edge *graph.Edge, via string) {
	from, port, to := w.Nodes[edge.From.Index], edge.Port, edge.To.ID
	if from.Implied && port == nodes.PortExhausted {
		from = w.Nodes[edge.From.In[0].From.Index]
		port = from.FailurePort()
	}
	leaves := func(source string) bool {
		id, written, _ := strings.Cut(source, ".")
		return id == from.ID && portOf(from, written) == port
	}
	for _, route := range itemsOf(m.root.Get("nodes").Get(from.ID).Get("conditions")) {
		if textOf(route.Get("target")) == to && leaves(from.ID+"."+textOf(route.Get("name"))) {
			route.Set("target", text(via))
			m.connect(via, to)
		}
	}
	edges := m.root.Get("edges")
	for i := 0; i < len(itemsOf(edges)); i++ {
		item := edges.Items[i]
		if textOf(item.Get("to")) == to && leaves(strings.TrimSuffix(textOf(item.Get("from"))+"."+textOf(item.Get("port")), ".")) {
			item.Set("to", text(via))
			m.connect(via, to)
		} else if chains := readChain(item.Text).interpose(leaves, via, to); chains != nil {
			item.Text = chains[0].String()
			for _, further := range slices.Backward(chains[1:]) {
				edges.Items = slices.Insert(edges.Items, i+1, text(further.String()))
			}
			i-- // a chain may have the edge twice
		}
	}
}

func portOf(node *workflow.Node, written string) string {
	if router, is := node.Spec.(*nodes.Router); is {
		written = router.PortFor(written)
	}
	if written == "" && node.Spec != nil && len(node.Spec.Ports()) > 0 {
		return node.Spec.Ports()[0]
	}
	return written
}

// chain is a -> [b, c.port] -> d: each link has the names between two arrows.
type chain [][]string

func readChain(written string) (links chain) {
	for link := range strings.SplitSeq(written, "->") {
		links = append(links, strings.FieldsFunc(link, func(r rune) bool { return strings.ContainsRune("[], \t\n", r) }))
	}
	return links
}

func (c chain) String() string {
	links := make([]string, len(c))
	for i, link := range c {
		if links[i] = strings.Join(link, ", "); len(link) > 1 {
			links[i] = "[" + links[i] + "]"
		}
	}
	return strings.Join(links, " -> ")
}

// interpose returns the chains that replace one which has the edge, or else nil.
func (c chain) interpose(leaves func(source string) bool, via, to string) (chains []chain) {
	for i := 1; i < len(c); i++ {
		sources, targets := c[i-1], withoutPorts(c[i])
		if !slices.ContainsFunc(sources, leaves) || !slices.Contains(targets, to) {
			continue
		}
		if len(sources) == 1 && len(targets) == 1 {
			return []chain{slices.Insert(c, i, []string{via})}
		}
		moved := sources[slices.IndexFunc(sources, leaves)]
		return slices.DeleteFunc([]chain{
			append(slices.Clone(c[:i-1]), withoutPorts(sources)),
			{without(sources, moved), targets},
			{{moved}, without(targets, to)},
			{{moved}, {via}, {to}},
			c[i:],
		}, func(each chain) bool { return len(each) < 2 || len(each[0]) == 0 || len(each[1]) == 0 })
	}
	return nil
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}

func withoutPorts(link []string) (ids []string) {
	for _, name := range link {
		id, _, _ := strings.Cut(name, ".")
		ids = append(ids, id)
	}
	return ids
}
