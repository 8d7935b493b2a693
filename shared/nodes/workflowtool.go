package nodes

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/schema"
	"agentforge/shared/workspace"
)

// inputArgument is the one argument of a workflow whose input is no object, which a tool's arguments always are.
const inputArgument = "input"

// WorkflowTool is the settings of a grant whose tool is a workflow.
type WorkflowTool struct {
	// Workflow is a name or a file, as in a subflow.
	Workflow    string `json:"workflow" kind:"workflow" doc:"A workflow to offer as a tool: a file beside this one, or a name."`
	Version     int    `json:"version" min:"1" doc:"The version of a saved workflow."`
	Description string `json:"description" doc:"What the model is told of it. By default the workflow's own description."`

	// Takes is what the workflow says of its input, once it is read.
	Takes Schema
}

// IsWorkflow reports whether it names a workflow.
func (r ToolRef) IsWorkflow() bool { return r.Server == workspace.WorkflowServer }

// readWorkflow reads {workflow: NAME or FILE}. The tool takes the workflow's own name once that is read.
func (g *Grant) readWorkflow(d document.Decoder, key string, node *document.Node) {
	d.Fields(key, node, &g.WorkflowTool, &g.Terms)
	g.ToolRef = ToolRef{At: node.At, Server: workspace.WorkflowServer, Name: g.Workflow}
	if extension := path.Ext(g.Workflow); slices.Contains(WorkflowExtensions, extension) {
		g.Name = strings.TrimSuffix(g.Workflow, extension)
	}
}

// WorkflowExtensions tell a workflow's file from its name.
var WorkflowExtensions = []string{".yaml", ".yml", ".json"}

// Wraps reports whether the input is one argument, and not all of them.
func (w *WorkflowTool) Wraps() bool {
	shape := w.Takes.Shape()
	isObject := shape != nil && (slices.Equal(shape.Types, []string{"object"}) || (len(shape.Types) == 0 && shape.Fields != nil))
	return w.Takes.Schema != nil && !isObject
}

// Input returns the workflow's input for a call's arguments.
func (w *WorkflowTool) Input(arguments map[string]any) any {
	if w.Wraps() {
		return arguments[inputArgument]
	}
	return arguments
}

// Parameters is the schema of a call's arguments.
func (w *WorkflowTool) Parameters() json.RawMessage {
	switch {
	case w.Takes.Schema == nil:
		return json.RawMessage(`{"type":"object","additionalProperties":true}`)
	case !w.Wraps():
		return w.Takes.JSON
	}
	return w.Wrapped()
}

// Wrapped is the schema of arguments of which the input is one.
func (w *WorkflowTool) Wrapped() json.RawMessage {
	outer := document.ParseJSON("schema", fmt.Appendf(nil,
		`{"type":"object","required":[%[1]q],"properties":{%[1]q:%s},"additionalProperties":false}`, inputArgument, w.Takes.JSON), finding.NewReport())
	schema.Nest(outer, outer.Get("properties").Get(inputArgument), "properties", inputArgument)
	return outer.JSON()
}

// checkFixed compares fixed arguments with the workflow's schema.
func (w *WorkflowTool) checkFixed(c Check, fixed *Mapping) {
	given, wanted := fixed.shape(), w.Takes.Shape()
	if w.Wraps() {
		wanted = schema.Object(map[string]*schema.Shape{inputArgument: wanted})
	}
	if given == nil || wanted == nil {
		return
	}
	for _, field := range fixed.source.Fields {
		if _, taken := wanted.Field(field.Key); !taken {
			c.Error(field.At, "schema_mismatch", fmt.Sprintf("fixed names %q, which %s does not take", field.Key, w.Workflow),
				finding.Suggest(field.Key, wanted.FieldNames()))
		}
	}
	// The model gives the rest, so nothing is required here.
	for _, conflict := range given.Conflicts(&schema.Shape{Fields: wanted.Fields}) {
		c.Error(fixed.source.At, "schema_mismatch", fmt.Sprintf("fixed does not fit the input of %s: %s", w.Workflow, conflict), "change one of the two")
	}
}
