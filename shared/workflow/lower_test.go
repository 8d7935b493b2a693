package workflow_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

func lowered(t *testing.T, text string, beside ...string) *workflow.Workflow {
	folder := fstest.MapFS{}
	for i := 0; i < len(beside); i += 2 {
		folder[beside[i]] = &fstest.MapFile{Data: []byte(beside[i+1])}
	}
	report := finding.NewReport()
	parsed := workflow.Parse(workflow.Bundle("file.yaml", []byte(text), folder), report)
	require.Empty(t, report.List())
	return parsed
}

const passOn = "def before(content, context):\n    return content\n"

func TestASequenceNamesItsNodesAfterItsAgents(t *testing.T) {
	parsed := lowered(t, "name: all\ntype: sequential\nagents: [spell-check, input, sub/2nd.yaml, spell-check]",
		"spell-check.yaml", "name: spell-check", "input.yml", "name: input", "sub/2nd.yaml", "name: second")
	require.Equal(t, []string{"input", "spell_check", "input_2", "agent_2nd", "spell_check_2", "output"}, parsed.NodeIDs())
}

func TestAnAgentsSettingsComeBeforeItsCallersAndThoseBeforeTheDefaults(t *testing.T) {
	beside := []string{"own.yaml", "name: own\ntimeout_seconds: 7\nretry_options: {attempts: 5, initial_delay: 2, max_delay: 5}", "plain.yaml", "name: plain"}
	settings := func(w *workflow.Workflow) workspace.Defaults { return w.Node("agent").Settings(workspace.Defaults{}) }
	alone := settings(lowered(t, "name: plain"))
	require.Equal(t, []any{120.0, "fail"}, []any{*alone.TimeoutSeconds, alone.OnFail})

	chain := lowered(t, "name: all\ntype: sequential\ntimeout_seconds: 30\nagents: [own, plain]", beside...)
	require.Equal(t, 30.0, *settings(chain.Node("plain").Body.Workflow).TimeoutSeconds)
	bound := lowered(t, "name: graph\ndefaults: {timeout_seconds: 30}\nnodes: {agent: {type: agent, agent: own}}", beside...)
	for _, own := range []workspace.Defaults{settings(chain.Node("own").Body.Workflow), settings(bound)} {
		policy := own.RetryPolicy
		require.Equal(t, []any{7.0, 4}, []any{*own.TimeoutSeconds, policy.Retries()})
		require.Equal(t, []float64{2, 4, 5}, []float64{policy.Delay(1).Seconds(), policy.Delay(2).Seconds(), policy.Delay(20).Seconds()})
	}
}

func TestMiddlewareIsFoundByNameAndOnlyOnce(t *testing.T) {
	const graph = "name: bot\nnodes: {in: {type: input}, agent: {type: agent, agent: bot}}"
	has := func(w *workflow.Workflow) []bool {
		return []bool{w.Middleware.Has(nodes.WayIn), nodes.MiddlewareOf(w.Node("agent").Spec).Has(nodes.WayIn)}
	}
	require.Equal(t, []bool{false, true}, has(lowered(t, "name: bot", "middleware/bot.py", passOn)))
	require.Equal(t, []bool{false, false}, has(lowered(t, "name: bot\nmiddleware: null", "middleware/bot.py", passOn)))
	require.Equal(t, []bool{false, true}, has(lowered(t, graph, "middleware/bot.py", passOn, "bot.yaml", "name: bot")))
	require.Equal(t, []bool{true, false}, has(lowered(t, graph, "middleware/bot.py", passOn, "bot.yaml", "name: other")))

	for text, node := range map[string]string{"name: bot": "agent", "name: bot\ntype: tool\ntool_name: a.b": "input"} {
		one, other := lowered(t, text, "middleware/bot.py", passOn), lowered(t, text, "middleware/bot.py", passOn+"x = 1\n")
		require.NotEqual(t, one.Digest, other.Digest)
		require.NotEqual(t, one.Node(node).Fingerprint(), other.Node(node).Fingerprint())
	}
}
