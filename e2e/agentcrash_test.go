//go:build !localstack

package e2e

import (
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func TestAFortyTurnLoopKilledAtTurn17GoesOnFrom17(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(oneLoop("")))
	held := p.models.holdCall(t, "ask", 17, countTo(40))
	running := p.start("run", "flow.yaml")
	<-held.reached
	running.kill()

	requireFortyTurns(t, p.run(0, "runs", "resume", p.runs()[0].ID), p.models, p.tools)
}

func TestAnAgentsWriteThatWasKilledAfterItsEffectIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	p, charged := newProject(t), newGate(t)
	p.write("flow.yaml", named(oneAgent("tools: [shop.charge]")))
	p.models.says("ask", calling("shop__charge", `{"id": 1}`), turn{text: "Charged"})
	p.tools.on("charge", func(int, toolCall) *mcp.CallToolResult { charged.hold(); return done })
	running := p.start("run", "flow.yaml")
	<-charged.reached
	running.kill()

	id := p.runs()[0].ID
	p.run(3, "runs", "resume", id).waitsAt(t, "paused", "ask:outcome_unknown")
	p.run(0, "respond", id, "ask", "--action", "result", "--input", `{"receipt": 12}`).completedWith(t, `{"text": "Charged"}`)
	require.Len(t, p.tools.calls("charge"), 1)
	require.JSONEq(t, `{"receipt": 12}`, p.models.calls("ask")[1].last())
}

const workPerItem = `
name: child
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask}
  save: {type: tool, tool: shop.upsert, input_mapping: {id: "{{input}}"}}
  out: {type: output}
edges: [in -> ask -> save -> out]`

var mapOfSubflows = bundle("limits: {max_cost_usd: 1}"+oneMap("max_concurrency: 1, node: {type: subflow, workflow: child}"), "child.yaml", workPerItem)

func TestACrashAtAnyWriteInsideAMapCostsAtMostTheCallInFlight(t *testing.T) {
	t.Parallel()
	points := crashingAtEachWrite(t, func(s *stack) (string, object) {
		s.configure(s.tools.config() + "budgets: {workspace: {monthly_usd: 10}}")
		path, version := s.pushBundle(mapOfSubflows)
		return path, object{"version": version, "input": numbers(2)}
	}, func(s *stack, r *run, crashAt int32) {
		s.settle(r).completedWith(t, `{"errors": [], "items": [{"id": 0}, {"id": 1}]}`)
		require.LessOrEqual(t, len(s.models.calls("ask"))+len(s.tools.calls("upsert")), 5, "crash at write %d", crashAt)
		require.Equal(t, "0", s.months()[0].Lent.String())
	})
	require.Greater(t, points, int32(30))
}

func TestDuplicateDeliveriesInsideAMapDoEverythingOnce(t *testing.T) {
	t.Parallel()
	s := newEmbedded(t, deliveredThrice).withServers()
	r := s.runBundle(mapOfSubflows, object{"input": numbers(3)})
	r.completedWith(t, `{"errors": [], "items": [{"id": 0}, {"id": 1}, {"id": 2}]}`)
	require.Equal(t, []int{3, 3}, []int{len(s.models.calls("ask")), len(s.tools.calls("upsert"))})
}

func TestTheCommandsForFilesToolsBudgetsAndTraces(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("agentforge.yaml", p.tools.config()+"budgets: {workspace: {monthly_usd: 50}}")
	p.write("child.yaml", strings.Replace(named(oneAgent("prompt: Read it, attachments: [\"{{input.claim.notes}}\"]")), "name: test", "name: reader", 1))
	p.write("flow.yaml", named(callingFlow("reader")+"\nlimits: {max_agent_calls: 0}"))
	p.write("notes.txt", strings.Repeat("A long note. ", 400_000))
	require.Contains(t, p.exec(1, "validate", "flow.yaml").stdout.String(), "unknown_workflow")
	p.exec(0, "push", "child.yaml")
	p.exec(0, "validate", "flow.yaml")

	paused := p.exec(3, "run", "flow.yaml", "--file", "claim.notes=notes.txt").stdout.String()
	require.Contains(t, paused, "call/ask is waiting (budget)")
	require.Contains(t, paused, "--add-agent-calls N")
	id := p.runs()[0].ID
	p.run(0, "runs", "resume", id, "--add-agent-calls", "1", "--actor", "Zoë").completedWith(t, `{"text": "ask says hello"}`)
	require.Equal(t, 400_000, strings.Count(p.models.calls("ask")[0].last(), "A long note."))

	require.Contains(t, p.exec(0, "runs", "show", id, "--step", "call/ask").stdout.String(), `text: "ask says hello"`)
	require.Contains(t, p.exec(0, "runs", "events", id).stdout.String(), `"actor":"Zoë"`)
	require.Regexp(t, `workspace +\d{4}-\d\d +\$0.0035 +\$0.00 +\$50.00 +pause`, p.exec(0, "budgets").stdout.String())
	require.Regexp(t, `look +shop:read`, p.exec(0, "tools", "test").stdout.String())
	require.Contains(t, p.exec(1, "tools", "test", "shopp").stdout.String(), "✗ shopp")
}
