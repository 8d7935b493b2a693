// Package validate applies every rule to a definition, and reports all that
// it finds in one pass. It touches no network, store or clock.
package validate

import (
	"agentforge/shared/finding"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// checker is what a rule works with. The workflow may have been read with errors.
type checker struct {
	*workflow.Workflow
	catalogue *workspace.Config
	report    finding.Report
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
}

// Check validates a definition. The program is nil if there are errors.
func Check(source workflow.Source, catalogue *workspace.Config) (*workflow.Program, finding.List) {
	report := finding.NewReport()
	c := checker{workflow.Parse(source, report), catalogue, report}
	if c.Workflow == nil {
		return nil, report.List()
	}
	for _, rule := range rules {
		rule(c)
	}
	if report.HasErrors() {
		return nil, report.List()
	}
	program := &workflow.Program{Workflow: c.Workflow, Plan: c.Graph.Arrange()}
	if checkMachine(c, program); report.HasErrors() {
		return nil, report.List()
	}
	return program, report.List()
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
