package validate

import (
	"bytes"
	"fmt"

	"agentforge/shared/finding"
	"agentforge/shared/graph"
	"agentforge/shared/nodes"
	"agentforge/shared/schema"
	"agentforge/shared/workflow"
)

// checkSchemasAgree compares what a node says it takes with what each node before it gives.
func checkSchemasAgree(c checker) {
	for _, node := range c.typed() {
		takes := []nodes.Schema{node.InputSchema}
		if output, ok := node.Spec.(*nodes.Output); ok && output.Mapping == nil && len(node.Flow.In) == 1 {
			takes = append(takes, output.OutputSchema)
		}
		if subflow, ok := node.Spec.(*nodes.Subflow); ok && subflow.Given() == nil && len(node.Flow.In) == 1 {
			takes = append(takes, subflow.Takes)
		}
		if intake := nodes.IntakeOf(node.Spec); intake != nil && intake.Mapping == nil && len(node.Flow.In) == 1 {
			takes = append(takes, intake.Schema)
		}
		for _, wanted := range takes {
			if wanted.Schema == nil {
				continue
			}
			c.eachSource(node.Flow, map[*graph.Node]bool{}, func(source *workflow.Node, gives *schema.Shape) {
				for _, conflict := range gives.Conflicts(wanted.Shape()) {
					c.report.For(node.ID).Error(wanted.At, "schema_mismatch",
						fmt.Sprintf("the output of %s does not fit the schema of %s: %s", source.ID, node.ID, conflict),
						"change one of the schemas, or put a transform between them")
				}
			})
		}
	}
}

// checkAttachments warns of an agent that would be handed a file's id, and not the file.
func checkAttachments(c checker) {
	for _, node := range c.OfType(nodes.AgentType) {
		agent, _ := node.Spec.(*nodes.Agent)
		c.eachSource(node.Flow, map[*graph.Node]bool{}, func(source *workflow.Node, _ *schema.Shape) {
			given := nodes.Promised(source.Spec)
			if agent.Attachments == nil && agent.Prompt.Template == nil && given.Schema != nil && bytes.Contains(given.JSON, []byte(`"format":"file"`)) {
				c.report.For(node.ID).Warn(node.At, "not_attached", fmt.Sprintf("a file comes into %s, but its model gets only the id", node.ID),
					`name it under attachments, such as ["{{workflow.input.file}}"]`)
			}
		})
	}
}

// checkEvaluators wants a schema for each value that is judged by nothing else.
func checkEvaluators(c checker) {
	for _, node := range c.OfType(nodes.EvaluatorType) {
		spec, _ := node.Spec.(*nodes.Evaluator)
		if spec.Mode() != nodes.SchemaOnly || spec.Required().At != (finding.Position{}) {
			continue
		}
		lacking := node.Flow.Alone
		c.eachSource(node.Flow, map[*graph.Node]bool{}, func(source *workflow.Node, _ *schema.Shape) {
			lacking = lacking || nodes.Promised(source.Spec).At == finding.Position{}
		})
		if lacking {
			c.report.For(node.ID).Error(node.At, "missing_setting", fmt.Sprintf("evaluator node %s has no schema to check against", node.ID),
				"add schema, or criteria and a judge_model, or a function")
		}
	}
}

// changesValue reports whether a person may pass on a value of another shape than the one that came in.
func changesValue(spec nodes.Spec) bool {
	approval, is := spec.(*nodes.Approval)
	return is && approval.Mode == nodes.ProvideInput
}

// eachSource visits the nodes whose output comes into node, looking through those that pass values on.
func (c checker) eachSource(node *graph.Node, seen map[*graph.Node]bool, visit func(*workflow.Node, *schema.Shape)) {
	seen[node] = true
	for _, edge := range node.In {
		switch source := c.Nodes[edge.From.Index]; {
		case source.Spec == nil || edge.IsAgain():
		case edge.Port == nodes.PortError:
			visit(source, schema.Object(map[string]*schema.Shape{"error": nodes.ErrorShape}))
		case changesValue(source.Spec):
		case !source.Type.PassesThrough:
			visit(source, source.Spec.Shape())
		case !seen[edge.From]:
			c.eachSource(edge.From, seen, visit)
		}
	}
}
