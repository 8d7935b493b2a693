package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/statemachines/compiler"
)

func (a *app) validateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check workflows and agents without running them",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			all := finding.List{}
			for _, path := range paths {
				findings := a.findingsOf(command.Context(), path)
				for _, f := range findings {
					// Several workflows may share a workspace file.
					if !slices.ContainsFunc(all, f.Equal) {
						if all = append(all, f); !a.json {
							a.print("%s", f)
						}
					}
				}
				if !a.json && !findings.HasErrors() {
					a.print("%s is valid", path)
				}
			}
			if a.json {
				if err := a.printJSON(wire.Findings{Findings: all}); err != nil {
					return err
				}
			}
			if all.HasErrors() {
				return exitFailed
			}
			return nil
		},
	}
	return a.withEnvironment(command, nil)
}

// findingsOf reports a file that cannot be checked as a finding too, so that the others still are.
func (a *app) findingsOf(ctx context.Context, path string) finding.List {
	d, err := a.check(path)
	if a.server != "" {
		d.configPath = ""
	}
	if err == nil && (a.server != "" || a.mayBeSaved(d)) {
		err = a.connected(ctx, func(ctx context.Context, api *client.Client) error {
			result, err := api.Validate(ctx, d.source, d.configPath)
			if err == nil {
				d.findings = result.Findings
			}
			return err
		})
	}
	if err != nil {
		report := finding.NewReport()
		report.Error(finding.Position{File: path, Line: 1, Column: 1}, wire.NotChecked, err.Error(), "correct that, and validate again")
		return report.List()
	}
	return d.findings
}

// valid returns a file's program, after printing its warnings.
func (a *app) valid(path string) (*workflow.Program, error) {
	d, err := a.check(path)
	if err = cmp.Or(err, d.findings.Err()); err != nil {
		return nil, err
	}
	// The roster may have the agent, and neither a graph nor a machine depends on it.
	inRoster := a.mayBeSaved(d)
	a.noteFindings(slices.DeleteFunc(d.findings, func(f finding.Finding) bool { return inRoster && f.Rule == nodes.AgentNotFound }))
	return d.program, nil
}

func (a *app) compileCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compile FILE",
		Short: "Print a workflow's Step Functions definition (ASL)",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			program, err := a.valid(args[0])
			if err != nil {
				return err
			}
			machine, err := compiler.Compile(program, compiler.Placeholder)
			if err != nil {
				return err
			}
			return a.printJSON(machine.Definition)
		},
	}
}

func (a *app) graphCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "graph FILE",
		Short: "Print a workflow as a Mermaid flowchart",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			program, err := a.valid(args[0])
			if err != nil {
				return err
			}
			chart := program.Mermaid()
			return a.result(map[string]string{"mermaid": chart}, "%s", strings.TrimSuffix(chart, "\n"))
		},
	}
}
