package templates

import (
	"fmt"
	"strings"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/visible"
	"agentforge/shared/workflow"
)

const firstCase = `# The template's cases are for its default %s. Write yours in place of this one.
cases:
  a run completes:
    input: %s
    script: %s
`

// refit replaces the cases and the script with one run that fits the node as its params have made it.
func (p *Project) refit(made *workflow.Node) {
	input, err := jsonvalue.Decode([]byte(p.Files[InputFile]))
	if takes := nodes.IntakeOf(made.Spec).Schema; takes.Schema != nil && (err != nil || takes.Validate(input) != nil) {
		input = p.makeUp(takes, InputFile+" and "+TestFile(p.Path))
		p.Files[InputFile] = jsonvalue.Indented(input) + "\n"
	}
	reply := map[string]any{"text": made.Exits()[0]}
	if gives := nodes.Promised(made.Spec); gives.Schema != nil {
		reply = map[string]any{"json": p.makeUp(gives, ScriptFile)}
	}
	p.Files[ScriptFile] = "models: {}\n"
	if made.Calls() == nodes.CallsModel {
		p.Files[ScriptFile] = fmt.Sprintf("models:\n  %s:\n    - %s\n", made.ID, inline(reply))
	}
	p.Files[TestFile(p.Path)] = fmt.Sprintf(firstCase, strings.Join(p.Reshaped, " and "), inline(input), ScriptFile)
}

// makeUp returns a value for a schema, and warns if it does not fit.
func (p *Project) makeUp(schema nodes.Schema, file string) any {
	value := schema.Sample()
	if err := schema.Validate(value); err != nil {
		p.Warnings = append(p.Warnings, fmt.Sprintf("correct the made-up value in %s before a test or a run: %v", file, err))
	}
	return value
}

// inline is JSON that YAML reads the same.
func inline(value any) string {
	text, _ := jsonvalue.Encode(value) // it was JSON before
	return visible.Text(string(text))
}
