package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/shared/audit"
	"agentforge/shared/finding"
	"agentforge/shared/money"
)

func (a *app) auditCommand() *cobra.Command {
	var format string
	var sarif bool
	command := &cobra.Command{
		Use:   "audit FILE|NAME [N]",
		Short: "Check all that activation checks, and estimate the cost of a run",
		Long:  "Check all that activation checks, and estimate the cost of a run. A NAME is a saved workflow: its version N, or its latest.",
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if !slices.Contains([]string{"text", "json", "sarif"}, format) {
				return usagef("--format is text, json or sarif")
			}
			a.json, sarif = a.json || format == "json", sarif || format == "sarif"
			report, err := a.audit(command.Context(), args)
			if err != nil {
				return err
			}
			switch {
			case sarif:
				err = a.printJSON(audit.SARIF(report.Findings))
			case a.json:
				err = a.printJSON(report)
			default:
				a.printAudit(args[0], report)
			}
			if err == nil && report.Findings.HasErrors() {
				return exitFailed
			}
			return err
		},
	}
	command.Flags().StringVar(&format, "format", "text", "`text`, json, or sarif for a pull request")
	command.Flags().BoolVar(&sarif, "sarif", false, "short for --format sarif")
	return a.withEnvironment(command, namesVersion)
}

func (a *app) audit(ctx context.Context, args []string) (report *audit.Verdict, _ error) {
	numbers, err := versionNumbers(args[1:], 1)
	if err != nil {
		return nil, err
	}
	if namesVersion(args) {
		err = a.connected(ctx, func(ctx context.Context, api *client.Client) error {
			head, err := api.Workflow(ctx, args[0])
			if err == nil {
				report, err = api.AuditVersion(ctx, args[0], cmp.Or(numbers[0], head.Latest))
			}
			return err
		})
		return report, err
	}
	d, err := a.check(args[0])
	report = &audit.Verdict{Findings: d.findings.ForActivation(), Cost: d.cost}
	if err == nil && (a.server != "" || a.mayBeSaved(d)) {
		err = a.connected(ctx, func(ctx context.Context, api *client.Client) (err error) {
			report, err = api.Audit(ctx, d.source, wordIf(a.server == "", d.configPath))
			return err
		})
	}
	return report, err
}

func (a *app) printAudit(name string, report *audit.Verdict) {
	blockers := 0
	for _, f := range report.Findings {
		if a.print("%s", f); f.Severity == finding.Error {
			blockers++
		}
	}
	if cost := report.Cost; cost != nil {
		if len(report.Findings) > 0 {
			a.print("")
		}
		rows := [][]string{{"COST OF A RUN", "MODEL", "EXPECTED", "WORST CASE", "VISITS AT MOST"}}
		for _, node := range cost.Nodes {
			row := []string{joined(node.Node, node.Guardrail), node.Model, rounded(node.Expected), rounded(node.WorstCase), fmt.Sprint(node.MostVisits)}
			if node.Unpriced {
				row[2], row[3] = "no price", "no price"
			}
			rows = append(rows, row)
		}
		a.printTable(append(rows,
			[]string{"all models", "", rounded(cost.Expected), rounded(cost.WorstCase), ""},
			[]string{"AWS", "", rounded(cost.AWSExpected), rounded(cost.AWSWorstCase), ""}))
		a.print("Expected is the dearest path, with no loop taken: %s", strings.Join(cost.Path, " -> "))
		if cost.Cap != nil {
			a.print("max_cost_usd holds the models to %s.", cost.Cap)
		}
		a.print("")
	}
	switch blockers {
	case 0:
		a.print("%s passes the audit", name)
	case 1:
		a.print("%s cannot be activated: 1 finding blocks it", name)
	default:
		a.print("%s cannot be activated: %d findings block it", name, blockers)
	}
}

// rounded keeps three digits of an estimate, and rounds up.
func rounded(amount money.USD) string {
	unit := money.USD(1)
	for amount/unit >= 1000 {
		unit *= 10
	}
	return ((amount + unit - 1) / unit * unit).String()
}
