package validate

import (
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// CheckAgent validates an agent file. The agent is nil if there are errors.
func CheckAgent(source workflow.Source, catalogue *workspace.Config) (*workflow.Agent, finding.List) {
	report := finding.NewReport()
	agent := workflow.ParseAgent(source, report)
	if agent != nil {
		agent.Check(nodes.Check{Report: report, At: agent.At, Name: "the agent " + agent.Name, Catalogue: catalogue})
	}
	if report.HasErrors() {
		return nil, report.List()
	}
	return agent, report.List()
}
