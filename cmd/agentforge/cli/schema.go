package cli

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/editor"
	"agentforge/shared/fileschema"
	"agentforge/shared/finding"
)

func (a *app) schemaCommand() *cobra.Command {
	var write bool
	kinds := editor.Kinds.Names()
	command := &cobra.Command{
		Use:       "schema " + strings.Join(kinds, "|"),
		Short:     "Print the JSON Schema of a kind of file, or write them all for your editor",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: kinds,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case write == (len(args) == 1):
				return usagef("give either --write or one of %s", strings.Join(kinds, ", "))
			case write:
				return a.writeSchemas()
			}
			kind, known := editor.Kinds.Find(args[0])
			if !known {
				return usagef("there is no schema %q; %s", args[0], finding.Suggest(args[0], kinds))
			}
			return a.printJSON(kind.Schema())
		},
	}
	command.Flags().BoolVar(&write, "write", false, "write every schema into the folder "+editor.Folder)
	return command
}

func (a *app) writeSchemas() error {
	if err := os.MkdirAll(editor.Folder, 0o777); err != nil {
		return err
	}
	files := editor.Files()
	for name, data := range files {
		if err := os.WriteFile(filepath.FromSlash(name), data, 0o666); err != nil {
			return err
		}
	}
	return a.result(map[string]any{"files": slices.Sorted(maps.Keys(files))}, "Wrote %d schemas into %s. Start each file with a line such as:\n%s",
		len(files), editor.Folder, strings.TrimSpace(editor.Line(fileschema.Workflow, "workflow.yaml")))
}
