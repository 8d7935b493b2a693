package workflow

import (
	"cmp"
	"fmt"
	"strings"

	"agentforge/shared/nodes"
)

// Mermaid draws a valid workflow as a Mermaid flowchart.
func (w *Workflow) Mermaid() string {
	shapes := map[*nodes.Type]string{
		nodes.InputType: `(["%s"])`, nodes.OutputType: `(["%s"])`, nodes.RouterType: `{"%s"}`,
		nodes.ApprovalType: `{{"%s"}}`, nodes.ToolType: `[["%s"]]`, nodes.RetryType: `(("%s"))`,
		nodes.EvaluatorType: `{{"%s"}}`, nodes.MapType: `[/"%s"/]`, nodes.SubflowType: `[/"%s"/]`,
	}
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	// The prefix keeps an id such as `end` from being read as Mermaid's keyword.
	for _, node := range w.Nodes {
		shape := cmp.Or(shapes[node.Type], `["%s"]`)
		fmt.Fprintf(&out, "  n_%s"+shape+"\n", node.ID, node.ID+"<br/>"+node.Type.Name)
		for i, callee := range node.Callees {
			fmt.Fprintf(&out, "  n_%[1]s -.- w%[2]d_%[1]s[[\"%[3]s<br/>workflow\"]]\n", node.ID, i+1, callee.Name)
		}
	}
	for _, edge := range w.Graph.Edges {
		arrow := "-->"
		if edge.IsAgain() || edge.Port == nodes.PortError {
			arrow = "-.->"
		}
		if edge.Port != nodes.PortOut {
			arrow += `|"` + edge.Port + `"|`
		}
		fmt.Fprintf(&out, "  n_%s %s n_%s\n", edge.From.ID, arrow, edge.To.ID)
	}
	return out.String()
}
