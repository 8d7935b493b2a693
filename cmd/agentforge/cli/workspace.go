package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/workspace"
)

func (a *app) applyCommand() *cobra.Command {
	var environment string
	var dryRun bool
	command := &cobra.Command{
		Use:   "apply",
		Short: "Send the workspace file to a server, replacing its tools and models",
		Args:  cobra.NoArgs,
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
			config, err := a.readWorkspace(environment)
			if err != nil {
				return err
			}
			applied, err := api.Apply(ctx, config.JSON(), dryRun)
			if err != nil {
				return err
			}
			var lines []string
			for _, change := range applied.Changes {
				lines = append(lines, fmt.Sprintf("%-8s%s", change.Kind, change.Path))
			}
			outcome := "Applied."
			if dryRun {
				outcome = "Nothing was applied."
			}
			return a.result(applied, "%s\n%s", cmp.Or(strings.Join(lines, "\n"), "No changes."), outcome)
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only print what would change")
	command.Flags().StringVar(&environment, "env", "", "lay agentforge.`NAME`.yaml over the file")
	return command
}

// readWorkspace checks the workspace file here, where findings can point into it and into its overlay.
func (a *app) readWorkspace(environment string) (root *document.Node, err error) {
	path, err := a.configFor(".")
	if path == "" {
		return nil, cmp.Or(err, fmt.Errorf("there is no %s here or above; name one with --config", workspace.FileName))
	}
	paths, report := []string{path}, finding.NewReport()
	if extension := filepath.Ext(path); environment != "" {
		paths = append(paths, strings.TrimSuffix(path, extension)+"."+environment+extension)
	}
	for _, path := range paths {
		text, err := readFile(path)
		if err != nil {
			return nil, err
		}
		root = document.Overlay(root, document.Parse(path, text, report))
	}
	workspace.Decode(root, report)
	if err := workspace.ToStore(report.List()).Err(); err != nil {
		return nil, err
	}
	a.noteFindings(report.List())
	return root, nil
}
