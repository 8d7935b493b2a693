package workflow

import (
	"encoding/json"

	"agentforge/shared/nodes"
)

// Drawing is a workflow's graph with all shorthand written out, and what a run of it must be given.
type Drawing struct {
	Nodes       []DrawnNode     `json:"nodes"`
	Edges       []DrawnEdge     `json:"edges"`
	InputSchema json.RawMessage `json:"input_schema,omitempty"`
	Scope       []string        `json:"scope,omitempty" doc:"The labels that a run must be started with."`
}

// DrawnNode is a node of a Drawing.
type DrawnNode struct {
	ID      string   `json:"id"`
	Type    string   `json:"type"`
	Name    string   `json:"name,omitempty"`
	Ports   []string `json:"ports" doc:"The default first."`
	Implied bool     `json:"implied,omitempty" doc:"on_fail: retry_upstream stands for it."`
}

// DrawnEdge is an edge of a Drawing.
type DrawnEdge struct {
	From string `json:"from"`
	Port string `json:"port"`
	To   string `json:"to"`
}

// Drawing describes a valid workflow.
func (w *Workflow) Drawing() Drawing {
	drawing := Drawing{Edges: []DrawnEdge{}, Scope: w.Scope}
	for _, node := range w.Nodes {
		drawing.Nodes = append(drawing.Nodes, DrawnNode{node.ID, node.Type.Name, node.Name, append([]string{}, node.Spec.Ports()...), node.Implied})
		if input, is := node.Spec.(*nodes.Input); is && input.Schema.Schema != nil {
			drawing.InputSchema = input.Schema.JSON
		}
	}
	for _, edge := range w.Edges {
		drawing.Edges = append(drawing.Edges, DrawnEdge{edge.From, edge.Port, edge.To})
	}
	return drawing
}
