// Package validate applies every rule to a definition, and reports all that
// it finds in one pass. It touches no network, store or clock.
package validate

import (
	"slices"

	"agentforge/shared/budget"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// checker is what a rule works with. The workflow may have been read with errors.
type checker struct {
	*workflow.Workflow
	catalogue *workspace.Config
	report    finding.Report
	// capped is set if a limit in dollars applies to all of the workflow.
	capped bool
}

var rules = []func(checker){
	checkEnds,
	checkReachable,
	checkCycles,
	checkJoins,
	checkUnwiredPorts,
	checkBypasses,
	checkSettings,
	checkReferences,
	checkSchemasAgree,
	checkEvaluators,
	checkAttachments,
	checkGuardrails,
	checkStarting,
}

// Check validates a definition. The program is nil if there are errors.
func Check(source workflow.Source, catalogue *workspace.Config) (*workflow.Program, finding.List) {
	report := finding.NewReport()
	c := checker{Workflow: workflow.Parse(source, report), catalogue: catalogue, report: report}
	if c.Workflow == nil {
		return nil, report.List()
	}
	c.capped = c.Limits.MaxCost != nil ||
		slices.ContainsFunc(budget.Allowances(catalogue.Budgets, c.Name), func(a budget.Allowance) bool { return a.Binds() })
	checkReruns(c)
	if c.apply(rules); report.HasErrors() {
		return nil, report.List()
	}
	program := c.Arrange()
	if checkMachine(c, program); report.HasErrors() {
		return nil, report.List()
	}
	return program, report.List()
}

// apply checks the workflow, and all that its nodes run.
func (c checker) apply(chosen []func(checker)) {
	for _, rule := range chosen {
		rule(c)
	}
	for _, node := range c.Nodes {
		for _, callee := range node.Callees {
			checker{callee.Workflow, c.catalogue, c.report, c.capped || node.Cap() != nil || callee.Limits.MaxCost != nil}.apply(rules)
		}
		if node.Body == nil {
			continue
		}
		inner := checker{node.Body.Workflow, c.catalogue, c.report, c.capped || node.Cap() != nil}
		if node.Type == nodes.MapType {
			// A map's node has no edges, and its references are the map's.
			inner.apply([]func(checker){checkSettings, checkEvaluators, checkGuardrails})
		} else {
			inner.apply(rules)
		}
	}
}

// typed lists the nodes whose type is known.
func (c checker) typed() []*workflow.Node {
	var known []*workflow.Node
	for _, node := range c.Nodes {
		if node.Spec != nil {
			known = append(known, node)
		}
	}
	return known
}
