//go:build !localstack

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDuplicateDeliveriesCallAWorkflowOnce(t *testing.T) {
	t.Parallel()
	requireDeepCalls(t, newEmbedded(t, deliveredThrice).withServers())
}

func TestTheWorkflowToolInTheDocsSurvivesEveryCrash(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	page, err := os.ReadFile("../docs/workflow-tools.md")
	require.NoError(t, err)
	for _, file := range regexp.MustCompile("(?s)```yaml\n# (\\S+)\n(.*?)```").FindAllSubmatch(page, -1) {
		p.write(string(file[1]), string(file[2]))
	}
	p.write("agentforge.yaml", strings.Replace(p.tools.config(), "shop:\n", "shop:\n    trust: trusted\n", 1))
	requireSays(t, p.exec(0, "test", "--crash").stdout.String(), "2 passed")
	require.Contains(t, p.exec(0, "graph", "support.yaml").stdout.String(), `n_assist -.- w1_assist[["refund<br/>workflow"]]`)
}

func TestARunWhoseAgentCalledAWorkflowCanBeRecorded(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", string(callingAgent(mayRefund, "").Text))
	p.write("refund.yaml", refundFlow)
	p.models.says("ask", refunding(1), refunding(2), turn{text: "Done"})
	p.models.says("check", turn{text: "Fine"}, turn{text: "Odd"})
	r := p.run(0, "run", "flow.yaml")
	p.exec(0, "test", "--record", r.ID, "flow.yaml")
	requireSays(t, p.read("flow.test.yaml"), "tool: workflow.refund", "ask/refund[1]/check")
}
