//go:build !localstack

package e2e

import (
	"net/http"
	"os"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func TestAfterKill9NoFinishedCallIsRepeated(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(paidWork))
	secondTurn := p.models.holdCall(t, "ask", 2, askTwice)
	running := p.start("run", "flow.yaml")
	<-secondTurn.reached
	running.kill()

	id := p.runs()[0].ID
	require.Equal(t, "in ask:running", p.run(0, "runs", "show", id).path())
	require.Len(t, p.models.calls("ask"), 2, "looking at a run does not drive it")

	p.run(3, "runs", "resume", id).waitsAt(t, "waiting_for_approval", "review:approval")
	r := p.run(0, "respond", id, "review", "--action", "approved", "--actor", "Zoë")
	r.completedWith(t, `"Done"`)
	require.Contains(t, string(r.Steps[2].Output), `"Zoë"`)

	calls := p.models.calls("ask")
	require.Len(t, calls, 3, "only the call in flight is made again")
	require.Equal(t, calls[1].raw, calls[2].raw)
	require.Equal(t, []int{1, 1, 2000}, []int{len(p.tools.calls("upsert")), len(p.tools.calls("charge")), r.Usage.Input})
}

func TestAfterKill9InAWriteAPersonDecides(t *testing.T) {
	t.Parallel()
	p, charging := newProject(t), newGate(t)
	p.write("flow.yaml", named(oneTool("tool: shop.charge")))
	p.tools.on("charge", func(int, toolCall) *mcp.CallToolResult { charging.hold(); return done })
	running := p.start("run", "flow.yaml")
	<-charging.reached
	running.kill()

	id := p.runs()[0].ID
	for range 2 {
		p.run(3, "runs", "resume", id).waitsAt(t, "paused", "call:outcome_unknown")
	}
	p.run(0, "respond", id, "call", "--action", "result", "--input", `{"receipt": 12}`).completedWith(t, `{"receipt": 12}`)
	require.Len(t, p.tools.calls("charge"), 1)
}

func TestCtrlCLetsAWriteInFlightBeRecorded(t *testing.T) {
	t.Parallel()
	p, charging := newProject(t), newGate(t)
	p.write("flow.yaml", named(oneTool("tool: shop.charge")))
	p.tools.on("charge", func(int, toolCall) *mcp.CallToolResult { charging.hold(); return done })
	running := p.start("run", "flow.yaml")
	<-charging.reached
	require.NoError(t, running.Process.Signal(os.Interrupt))
	id := p.runs()[0].ID
	charging.open()
	require.Contains(t, running.ends(1).stderr.String(), "runs resume "+id)
	p.run(0, "runs", "resume", id).completedWith(t, `{"done": true}`)
	require.Len(t, p.tools.calls("charge"), 1)
}

func TestAJoinGetsAFinishedBranchAndAnApprovalFromANewProcess(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(approvalBesideWork))
	r := p.run(3, "run", "flow.yaml", "--input", `{"a": 1}`)
	require.Equal(t, "in work review:waiting", r.path())
	p.run(0, "respond", r.ID, "review", "--action", "approve").completedWith(t, `{"in": {"a": 1}, "work": {"text": "work says hello"}}`)
	require.Len(t, p.models.calls("work"), 1)
}

func TestASecondProcessDoesNotRepeatWhatALiveOneHasInFlight(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(approvalBesideWork))
	working := p.models.holdCall(t, "work", 1, func(int, chat) turn { return turn{text: "Done"} })
	first := p.start("run", "flow.yaml")
	<-working.reached
	id := p.runs()[0].ID
	for len(p.run(0, "runs", "show", id).Waiting) == 0 {
	}
	resuming, answering := p.start("runs", "resume", id), p.start("respond", id, "review", "--action", "approved")
	for p.run(0, "runs", "show", id).path() != "in work:running review" {
	}
	working.open()
	for _, each := range []*process{first, resuming, answering} {
		require.Contains(t, each.ends(0).stdout.String(), `"Done"`)
	}
	require.Len(t, p.models.calls("work"), 1)
}

func TestATakeoverLetsAPaidCallInAnotherBranchFinish(t *testing.T) {
	t.Parallel()
	p, hello := newProject(t), func(int, chat) turn { return turn{text: "Done"} }
	p.write("flow.yaml", named(`
nodes:
  in: {type: input}
  long: {type: agent, model: openai/gpt-4o, system_prompt: long}
  short: {type: agent, model: openai/gpt-4o, system_prompt: short}
  review: {type: approval}
  out: {type: output}
edges: ["in -> [long, short, review] -> out"]`))
	long, short := p.models.holdCall(t, "long", 1, hello), p.models.holdCall(t, "short", 1, hello)
	first := p.start("run", "flow.yaml")
	<-long.reached
	<-short.reached
	id := p.runs()[0].ID
	until := func(path string) {
		for p.run(0, "runs", "show", id).path() != path {
		}
	}
	until("in long:running short:running review:waiting")
	second := p.start("respond", id, "review", "--action", "approved")
	until("in long:running short:running review")
	short.open()
	until("in long:running short review")
	long.open()
	first.ends(0)
	second.ends(0)
	require.Equal(t, []int{1, 1}, []int{len(p.models.calls("long")), len(p.models.calls("short"))})
}

func TestTheHoldOfAStepThatFailsAfterACrashDoesNotBlockOthers(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("agentforge.yaml", "providers: {gone: {base_url: '"+p.models.url+"'}}\nmodels: {gone/m: {input_per_mtok: 1, output_per_mtok: 10}}")
	p.write("flow.yaml", named(`
limits: {max_cost_usd: 0.05}
nodes:
  in: {type: input}
  first: {type: agent, model: gone/m, system_prompt: first}
  second: {type: agent, model: openai/gpt-4o, system_prompt: second}
  out: {type: output}
edges: [in -> first -> out, first.error -> second -> out]`))
	held := p.models.holdCall(t, "first", 1, askTwice)
	running := p.start("run", "flow.yaml")
	<-held.reached
	running.kill()
	p.write("agentforge.yaml", "{}")
	p.run(0, "runs", "resume", p.runs()[0].ID).completedWith(t, `{"text": "second says hello"}`)
	require.Less(t, p.models.calls("second")[0].MaxTokens, 1000, "the lost call counts as spent")
}

func TestDevRecoversOpenRunsWhenItStarts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.env = append(p.env, "AGENTFORGE_API_KEY=chosen-key")
	held := p.models.holdCall(t, "ask", 2, askTwice)
	first := p.dev()
	s := &stack{t: t, url: first.url, key: "chosen-key"}
	r := s.start(oneAgent("tools: [shop.upsert]"), object{})
	<-held.reached
	first.kill()
	require.Equal(t, "running", p.runs()[0].Status, "a dev that died is not waited for")

	s.url = p.dev().url
	s.settle(r).completedWith(t, `{"text": "Done"}`)
	require.Len(t, p.tools.calls("upsert"), 1)
	require.Equal(t, http.StatusOK, s.get("/healthz").status)
}
