package workflow

import (
	"fmt"
	"path"
	"regexp"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
)

const (
	// MaxBytes bounds a definition, so that its bundle fits a request.
	MaxBytes = 2 << 20
	// MaxNodes keeps the execution state, which has a slot per node, far below its 256 KiB.
	MaxNodes = 1000
)

var (
	// NamePattern is what a workflow's name must match; the name is part of URLs and keys.
	NamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)
	idPattern   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,39}$`)
)

// Parse reads as much of a definition as it can, and reports the rest. It
// returns nil if there is no graph to speak of.
func Parse(source Source, report finding.Report) *Workflow {
	return parse(source, report, source.readFile)
}

func parse(source Source, report finding.Report, read func(string) ([]byte, error)) *Workflow {
	if len(source.Text) > MaxBytes {
		report.Error(finding.Position{File: source.Name, Line: 1, Column: 1}, "too_large",
			fmt.Sprintf("the definition has more than %d MiB", MaxBytes>>20), "pass large texts as input")
		return nil
	}
	root := document.Parse(source.Name, source.Text, report)
	named := files{path.Dir(source.Name), read, report, map[string]*document.Node{}}
	d := document.Decoder{Report: report, Load: named.load}
	if root == nil || !d.Expect("the workflow", root, document.Map) {
		return nil
	}
	w := &Workflow{Graph: &graph.Graph{}}
	var body struct {
		Nodes *document.Node   `json:"nodes" required:"list them under nodes, each under its id"`
		Edges []*document.Node `json:"edges"`
	}
	d.Fields("the workflow", root, w, &body)
	if name := root.Get("name"); name != nil && name.IsScalar() && !NamePattern.MatchString(w.Name) {
		d.Error(name.At, "invalid_value", fmt.Sprintf("a workflow cannot be called %q", w.Name), "use up to 64 letters, digits, -, _ and .")
	}
	if body.Nodes == nil || !d.Expect("nodes", body.Nodes, document.Map) {
		return nil
	}
	if len(body.Nodes.Fields) > MaxNodes {
		d.Error(body.Nodes.At, "too_large", fmt.Sprintf("there are more than %d nodes", MaxNodes), "split the workflow")
		return nil
	}
	for _, field := range body.Nodes.Fields {
		w.add(parseNode(document.Decoder{Report: report.For(field.Key), Load: named.load}, field))
	}
	edges := w.routeEdges()
	for _, edge := range body.Edges {
		edges = append(edges, parseEdge(d, edge)...)
	}
	w.connect(edges, report)
	w.Digest = named.digest(root)
	return w
}

func parseNode(d document.Decoder, field document.Field) *Node {
	node := &Node{ID: field.Key, At: field.At}
	if !idPattern.MatchString(node.ID) {
		d.Error(node.At, "invalid_id", fmt.Sprintf("a node cannot be called %q", node.ID),
			"start with a letter, and use up to 40 of A-Z, a-z, 0-9 and _")
	}
	if field.Value.Kind != document.Null && !d.Expect("node "+node.ID, field.Value, document.Map) {
		return node
	}
	var known []string
	for _, t := range nodes.Types {
		known = append(known, t.Name)
	}
	typeName := field.Value.Get("type")
	if typeName == nil || !typeName.IsScalar() {
		d.Error(node.At, "missing_setting", fmt.Sprintf("node %s has no type", node.ID), finding.Suggest("", known))
		return node
	}
	if node.Type = nodes.Lookup(typeName.Text); node.Type == nil {
		d.Error(typeName.At, "unknown_type", fmt.Sprintf("there is no node type %q", typeName.Text), finding.Suggest(typeName.Text, known))
		return node
	}
	// What the node as a whole lacks is reported at its id.
	settings := *field.Value
	settings.At, node.Spec = node.At, node.Type.New()
	d.Fields(node.Type.Name+" node "+node.ID, &settings, node.Spec, &node.Common)
	return node
}

func (w *Workflow) add(node *Node) {
	w.Graph.Add(graph.Node{
		ID:      node.ID,
		Retry:   node.Type == nodes.RetryType,
		JoinAll: node.Join == "all",
		Instant: node.Type != nil && !node.Type.CallsOut && !node.Type.Gate,
	})
	node.Flow = w.Graph.Node(node.ID)
	w.Nodes = append(w.Nodes, node)
}
