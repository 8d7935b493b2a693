package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/tools/toolport"
)

// localConfig is the workspace file here, unless a server has its own.
func (a *app) localConfig() (string, error) {
	if a.server != "" {
		return "", nil
	}
	return a.configFor(".")
}

func (a *app) toolsCommand() *cobra.Command {
	return group("tools", "Check the workspace's tools", &cobra.Command{
		Use:   "test [SERVER...]",
		Short: "Connect to tool servers as a run would, and list their tools. No tool is called",
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, servers []string) error {
			config, err := a.localConfig()
			if err != nil {
				return err
			}
			reports, err := api.TestTools(ctx, servers, config)
			if err != nil {
				return err
			}
			if a.json || len(reports.Items) == 0 {
				err = a.result(reports, "No tools are registered.")
			} else {
				a.showReports(reports.Items)
			}
			if slices.ContainsFunc(reports.Items, func(r toolport.Report) bool { return !r.OK }) {
				return exitFailed
			}
			return err
		}),
	})
}

func (a *app) showReports(reports []toolport.Report) {
	for _, report := range reports {
		if report.OK {
			a.print("✓ %s (%s)", report.Server, shortDuration(time.Duration(report.Milliseconds)*time.Millisecond))
		} else {
			a.print("✗ %s: %s [%s]", report.Server, oneLine(report.Error.Message), report.Error.Code)
		}
		var rows [][]string
		for _, tool := range report.Tools {
			rows = append(rows, []string{"  " + oneLine(tool.Name), tool.Permission, jsonvalue.Shorten(oneLine(tool.Description), 70)})
		}
		if a.printTable(rows); len(report.Missing) > 0 {
			a.print("  Registered, but not offered: %s", strings.Join(report.Missing, ", "))
		}
	}
}

func (a *app) budgetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "budgets",
		Short: "Show what has been spent of this month's budgets",
		Args:  cobra.NoArgs,
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
			config, err := a.localConfig()
			if err != nil {
				return err
			}
			months, err := api.Budgets(ctx, config)
			if err != nil {
				return err
			}
			if a.json || len(months.Items) == 0 {
				return a.result(months, "No monthly budgets are set.")
			}
			rows := [][]string{{"BUDGET", "MONTH", "SPENT", "SET ASIDE", "OF", "ON BREACH", ""}}
			for _, m := range months.Items {
				rows = append(rows, []string{m.Account, m.Month, m.Spent.String(), m.Lent.String(), m.Monthly.String(), m.OnBreach, wordIf(m.UsedUp, "used up")})
			}
			a.printTable(rows)
			return nil
		}),
	}
}
