//go:build !localstack

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheAuditCommand(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("my flows/refunds.yaml", refunds)
	const file = "my flows/refunds.yaml"

	text := p.exec(1, "audit", file).stdout.String()
	require.Contains(t, text, file+":7:27: error: the run's input is untrusted, and can reach shop.upsert (shop:write) in input.amount: request -> size.small -> pay; let no way bypass review")
	require.Regexp(t, `(?m)^AWS +\$0\.000\d+ +\$0\.0\d+`, text)
	require.Contains(t, p.exec(0, "validate", file).stdout.String(), "warning: the run's input is untrusted")
	var report findings
	p.exec(1, "audit", file, "--json").json(&report)
	require.Equal(t, []string{"request", "size.small", "pay"}, report.Findings[0].Path)

	// On a laptop a draft runs, with the warning.
	ran := p.exec(0, "run", file, "--input", `{"amount": 5}`)
	require.Contains(t, ran.stderr.String(), "[untrusted_write]")
	require.Contains(t, p.exec(1, "activate", "test").stderr.String(), "error: the run's input is untrusted")
	p.exec(1, "audit", "test", "1")

	var log struct {
		Version string
		Runs    []struct {
			Results []struct {
				RuleID, Level string
				Suppressions  []struct{ Justification string }
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	p.exec(1, "audit", file, "--format", "sarif").json(&log)
	result := log.Runs[0].Results[0]
	at := result.Locations[0].PhysicalLocation
	require.Equal(t, []any{"2.1.0", "untrusted_write", "error", "my%20flows/refunds.yaml", 7}, []any{log.Version, result.RuleID, result.Level, at.ArtifactLocation.URI, at.Region.StartLine})

	p.write("agentforge.yaml", p.tools.config()+smallRefunds)
	p.exec(0, "audit", file, "--sarif").json(&log)
	require.Equal(t, "Refunds up to $1000 need nobody", log.Runs[0].Results[0].Suppressions[0].Justification)
	require.Contains(t, p.exec(0, "activate", "test").stderr.String(), "(waived: Refunds up to $1000 need nobody)")
	p.exec(2, "audit", file, "--format", "xml")

	const outdated = "of test stays active, though the run's input is untrusted"
	require.NotContains(t, p.exec(0, "apply").stderr.String(), outdated)
	p.write("agentforge.yaml", p.tools.config())
	require.Contains(t, p.exec(0, "apply", "--dry-run").stderr.String(), outdated)
	require.Contains(t, p.exec(0, "apply").stderr.String(), outdated)
}

func TestTheCommandsForVersions(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, word := range []string{"one", "two"} {
		p.write("flow.yaml", saying(word))
		p.exec(0, "push", "flow.yaml")
		p.exec(0, "activate", "test")
	}
	require.Contains(t, p.exec(0, "diff", "test").stdout.String(), "test, from version 1 to 2\nchanged node out\n\n--- 1/test\n+++ 2/test\n")
	require.Equal(t, "test version 1 is active\n", p.exec(0, "rollback", "test").stdout.String())
	require.Regexp(t, `\n2 +draft .*\n1 +active `, p.exec(0, "versions", "test").stdout.String())
	p.exec(2, "diff", "test", "first")
}
