package versions

import (
	"context"
	"fmt"

	"agentforge/shared/fault"
	"agentforge/shared/files"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/roster"
	"agentforge/shared/workflow"
)

// Roster is the agents that versions pin.
func (s *Service) Roster() *roster.Service {
	return &roster.Service{Table: s.Table, Blobs: s.Blobs, Registry: s.Registry, Now: s.Now}
}

// checkAgents adds the blockers that only the store can tell: agents that are archived by now, and defaults that name no file.
// The program may be nil.
func (s *Service) checkAgents(ctx context.Context, workspace string, program *workflow.Program, findings finding.List) (_ finding.List, err error) {
	if program == nil {
		return findings, nil
	}
	report, archived := finding.NewReport(), map[string]bool{}
	program.Each(func(node *workflow.Node) {
		if acting := nodes.ActingOf(node.Spec); acting != nil && err == nil {
			err = s.checkArchived(ctx, workspace, node, acting.Bound, archived, report.For(node.ID))
			if err == nil {
				err = s.checkDefaultFiles(ctx, workspace, acting.Outputs, report.For(node.ID))
			}
		}
	})
	return append(findings, report.List()...).Sorted(), err
}

func (s *Service) checkArchived(ctx context.Context, workspace string, node *workflow.Node, agent *nodes.AgentFile, archived map[string]bool, report finding.Report) error {
	if agent == nil || agent.Version == 0 {
		return nil
	}
	if _, known := archived[agent.Name]; !known {
		head, err := s.Roster().In(workspace).Head(ctx, agent.Name)
		if err != nil {
			return err
		}
		archived[agent.Name] = head.Archived
	}
	if archived[agent.Name] {
		report.Block(node.At, nodes.AgentArchived, fmt.Sprintf("%s binds the agent %s, which is archived", node.ID, agent.Name),
			"bind another, or bring it back with agentforge agents restore "+agent.Name)
	}
	return nil
}

func (s *Service) checkDefaultFiles(ctx context.Context, workspace string, outputs nodes.Outputs, report finding.Report) error {
	for _, output := range outputs.Fields {
		for _, id := range output.DefaultFiles() {
			if _, err := (files.Store{Table: s.Table}).Stat(ctx, workspace, id.Text); fault.Is(err, "not_found") {
				report.Block(id.At, "unknown_file", fmt.Sprintf("the default of %s is not the id of a file of this workspace", output.Name),
					"upload the file, and give the id that comes back")
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
