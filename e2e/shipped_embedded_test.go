//go:build !localstack

package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/flowtest"
)

func TestTheShippedWorkflowsAreCoveredAndHaveOnlyTheirNamedWaivers(t *testing.T) {
	t.Parallel()
	for folder, want := range map[shipped]struct {
		nodes  int
		waived []string
	}{
		featureDelivery: {27, []string{"start_branch", "implement", "browser_check"}},
		ticketTriage:    {4 + 16, []string{"publish", "label"}},
	} {
		p := newProject(t)
		p.dir = t.TempDir()
		require.NoError(t, os.CopyFS(p.dir, os.DirFS(string(folder))))
		var report flowtest.Report
		p.exec(0, "test", "--json").json(&report)
		nodes := 0
		for _, suite := range report.Suites {
			nodes += suite.Coverage.Nodes
			require.Empty(t, append(suite.Coverage.UncoveredNodes, suite.Coverage.UncoveredEdges...), suite.File)
		}
		require.Equal(t, want.nodes, nodes)

		var audit struct{ Findings []struct{ Node string } }
		p.exec(0, "audit", "--json", "workflow.yaml").json(&audit)
		var waived []string
		for _, found := range audit.Findings {
			waived = append(waived, found.Node)
		}
		require.Equal(t, want.waived, waived)
	}
}
