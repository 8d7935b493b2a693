package nodes

import (
	"cmp"
	"slices"

	"agentforge/shared/schema"
)

// ResultRoot is the name of a tool's result in an output_mapping.
const ResultRoot = "result"

// Tool calls one tool.
type Tool struct {
	Tool          ToolRef  `json:"tool" required:"name one, such as tool: crm.lookup" doc:"The tool to call, as server.tool."`
	InputMapping  *Mapping `json:"input_mapping" doc:"The tool's arguments."`
	Agentic       *Agentic `json:"agentic_mode" doc:"Has a model fill the arguments that input_mapping leaves open."`
	OutputMapping *Mapping `json:"output_mapping" doc:"The output, made from result. By default the result."`
	OutputSchema  Schema   `json:"output_schema" doc:"What the output must fit."`

	// TakesPayload is set for the node of an agent file that maps no arguments: they are what comes in.
	TakesPayload bool
}

// Agentic has a model fill the arguments that input_mapping leaves open.
type Agentic struct {
	Asking
	SystemPrompt Template `json:"system_prompt" doc:"What the model is told before the user's message."`
	Prompt       Template `json:"prompt" doc:"The user's message. By default what came in."`
}

// Ports implements Spec.
func (*Tool) Ports() []string { return []string{PortOut, PortError} }

// Calls implements Caller.
func (t *Tool) Calls() Calls {
	if t.Agentic != nil {
		return CallsModel
	}
	return CallsOut
}

// Uses implements Spec.
func (t *Tool) Uses() []Use {
	uses := slices.Concat(t.InputMapping.uses(), withRoot(ResultRoot, t.OutputMapping.uses()))
	if t.Agentic != nil {
		uses = slices.Concat(uses, t.Agentic.SystemPrompt.uses(), t.Agentic.Prompt.uses())
	}
	return uses
}

// Shape implements Spec.
func (t *Tool) Shape() *schema.Shape { return cmp.Or(t.OutputSchema.Shape(), t.OutputMapping.shape()) }

// Check implements Checker.
func (t *Tool) Check(c Check) {
	t.Tool.check(c)
	if t.Tool.Name == AllTools || t.Tool.IsBuiltIn() {
		c.Error(t.Tool.At, "invalid_value", "a tool node calls one registered tool, not "+t.Tool.String(), "name it")
	}
	t.Tool.checkArguments(c, "input_mapping", t.InputMapping)
	t.OutputMapping.checkAgainst(t.OutputSchema, "output_schema", c)
	if t.Agentic != nil {
		c.Name = "the agentic_mode of " + c.Name
		t.Agentic.check(c, "model")
	}
}
