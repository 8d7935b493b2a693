package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
)

// versionNumbers reads arguments that are version numbers, and gives 0 for each of those wanted that is left out.
func versionNumbers(args []string, wanted int) (numbers []int, err error) {
	numbers = make([]int, wanted)
	for i, arg := range args {
		if numbers[i], err = strconv.Atoi(arg); err != nil || numbers[i] < 1 {
			return nil, usagef("%q is not a version number", arg)
		}
	}
	return numbers, nil
}

func (a *app) versionsCommand() *cobra.Command {
	var after string
	command := &cobra.Command{
		Use:   "versions NAME",
		Short: "List a workflow's versions, newest first",
		Args:  cobra.ExactArgs(1),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			page, err := api.Versions(ctx, args[0], after)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(page)
			}
			rows := [][]string{{"VERSION", "STATUS", "SAVED", "BY", "DIGEST"}}
			for _, version := range page.Items {
				rows = append(rows, []string{
					strconv.Itoa(version.Version), version.Status, version.CreatedAt.Local().Format(time.DateTime), version.CreatedBy, version.Digest,
				})
			}
			if a.printTable(rows); page.Next != "" {
				a.note("There are more: --after %s", page.Next)
			}
			return nil
		}),
	}
	command.Flags().StringVar(&after, "after", "", "continue from this `cursor`")
	return command
}

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff NAME [FROM [TO]]",
		Short: "Compare two versions; by default, the latest with the active one, or else with the one before it",
		Args:  cobra.RangeArgs(1, 3),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			numbers, err := versionNumbers(args[1:], 2)
			if err != nil {
				return err
			}
			diff, err := api.Diff(ctx, args[0], numbers[0], numbers[1])
			if err != nil {
				return err
			}
			lines := []string{fmt.Sprintf("%s, from version %d to %d", args[0], diff.From, diff.To)}
			for _, change := range diff.Changes {
				lines = append(lines, fmt.Sprintf("%-8s%s %s", change.Kind, change.Of, change.Name))
			}
			if len(diff.Changes) == 0 {
				lines = append(lines, "They say the same.")
			}
			return a.result(diff, "%s", strings.TrimRight(strings.Join(lines, "\n")+"\n\n"+diff.Text, "\n"))
		}),
	}
}

func (a *app) rollbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rollback NAME",
		Short: "Activate the version that the active one replaced",
		Args:  cobra.ExactArgs(1),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			return a.activated(api.RollBack(ctx, args[0]))
		}),
	}
}

func (a *app) activated(version *wire.Version, err error) error {
	if err != nil {
		return err
	}
	a.noteFindings(version.Findings)
	return a.result(version, "%s version %d is active", version.Workflow, version.Version)
}
