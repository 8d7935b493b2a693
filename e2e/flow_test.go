package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"agentforge/statemachines/graphtest"
)

// runGraph runs a generated graph to its end, answering its approvals as it says.
func (s *stack) runGraph(g graphtest.Graph) *run {
	r := &run{}
	s.post("/workflows/test/executions", object{"version": s.push(string(g.Definition("test")))}).into(s.t, http.StatusCreated, r)
	for r = s.settle(r); len(r.Waiting) > 0; {
		wait := r.Waiting[len(r.Waiting)-1]
		r = s.respond(r, wait.Node, object{"action": g.Node(wait.Node).Port(wait.Visit)})
	}
	return r
}

func requireAsModelled(t require.TestingT, g graphtest.Graph, r *run) {
	want, got := g.Expect(), graphtest.Outcome{Ports: map[string][]string{}, Saw: map[string][]map[string]int{}}
	skipped, outputs := 0, object{}
	for _, step := range r.Steps {
		if step.Status == "skipped" {
			skipped++
			continue
		}
		got.Ports[step.Node] = append(got.Ports[step.Node], step.Port)
		switch g.Node(step.Node).Type {
		case "transform":
			var output struct{ Saw map[string]int }
			require.NoError(t, json.Unmarshal(step.Output, &output))
			got.Saw[step.Node] = append(got.Saw[step.Node], output.Saw)
		case "output":
			outputs[step.Node] = step.Visit
		}
	}
	require.Equal(t, want, got, "%s", g.Definition("test"))
	require.Equal(t, len(g.Nodes), len(got.Ports)+skipped, "every node either ran or was skipped")
	if len(outputs) == 0 {
		r.failedWith(t, "", "no_output", "join: all")
		return
	}
	merged, _ := json.Marshal(outputs)
	r.completedWith(t, string(merged))
}

func TestThreeOverlappingLoopsEqualAPlainWalk(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	for seed := range 6 {
		g := graphtest.Delivery.Example(seed)
		var path []string
		for _, e := range s.events(s.runGraph(g)) {
			if e.Type == "node_started" {
				path = append(path, e.Node)
			}
		}
		require.Equal(t, g.Walk(), path, "seed %d", seed)
	}
}

func TestBranchesOfARouterMeetOnce(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const definition = `
nodes:
  in: {type: input}
  route:
    type: router
    conditions: [{name: big, expression: "{{workflow.input.n}} > 10", target: large}, {name: little, expression: input.n <= 10, target: small}]
  large: {type: transform, mapping: large}
  small: {type: transform, mapping: small}
  join: {type: transform, mapping: ["{{upstream.large.output}}", "{{upstream.small.output}}", "{{upstream.route.output.route}}"]}
  out: {type: output}
edges: [in -> route, "[large, small] -> join -> out"]`
	r := s.run(definition, object{"n": 3})
	r.completedWith(t, `[null, "small", "little"]`)
	require.Equal(t, "in route large:skipped small join out", r.path())
	s.run(definition, object{}).failedWith(t, "route", "no_route", "big, little")
}

func TestBranchesOfOneAndThreeNodesMeetOnce(t *testing.T) {
	t.Parallel()
	r := newStack(t).run(`
nodes:
  in: {type: input}
  split: {type: router, routing_mode: parallel_fanout}
  short: {type: transform, mapping: short}
  one: {type: transform, mapping: 1}
  two: {type: transform, mapping: "{{upstream.one.output + 1}}"}
  three: {type: transform, mapping: "{{upstream.two.output + 1}}"}
  join: {type: output}
edges: [in -> split, split -> short -> join, split -> one -> two -> three -> join]`, object{})
	r.completedWith(t, `{"short": "short", "three": 3}`)
	require.Equal(t, "in split short one two three join", r.path())
}

func TestALoopBackToOneInputOfAJoinKeepsTheOther(t *testing.T) {
	t.Parallel()
	for _, join := range []string{"any", "all"} {
		s := newStack(t)
		r := s.run(`
nodes:
  in: {type: input}
  fixed: {type: transform, mapping: "fixed {{node.visit}}"}
  redone: {type: transform, mapping: "redone {{node.visit}}"}
  join: {type: agent, join: `+join+`, model: openai/gpt-4o, system_prompt: join}
  redo: {type: retry, max_retries: 1}
  out: {type: output, mapping: "{{upstream.fixed.output}}, {{upstream.redone.output}}"}
edges: ["in -> [fixed, redone] -> join -> redo -> redone", redo.exhausted -> out]`, object{})
		r.completedWith(t, `"fixed 1, redone 2"`)
		require.Equal(t, "in fixed redone join redo redone join redo out", r.path())
		require.Equal(t, "Output of fixed:\nfixed 1\n\nOutput of redone:\nredone 2\n\nYour last answer:\njoin says hello", s.models.calls("join")[1].last())
	}
}

func TestABranchOfAnEarlierRoundDoesNotComeIn(t *testing.T) {
	t.Parallel()
	newStack(t).run(`
nodes:
  in: {type: input}
  route:
    type: router
    conditions: [{name: first, expression: node.visit == 1, target: a}, {name: later, expression: "true", target: b}]
  a: {type: transform, mapping: a}
  b: {type: transform, mapping: b}
  redo: {type: retry, max_retries: 1}
  out: {type: output}
edges: [in -> route, "[a, b] -> redo -> route", redo.exhausted -> out]`, object{}).completedWith(t, `"b"`)
}

const unevenBranches = `
nodes:
  in: {type: input}
  slow_first: {type: tool, tool: shop.look, input_mapping: {id: 1}}
  then_fast: {type: tool, tool: shop.look, input_mapping: {id: 2}}
  fast_first: {type: tool, tool: shop.look, input_mapping: {id: 3}}
  then_slow: {type: tool, tool: shop.look, input_mapping: {id: 4}}
  out: {type: output}
edges: [in -> slow_first -> then_fast -> out, in -> fast_first -> then_slow -> out]`

func TestAShortBranchDoesNotWaitForALongOne(t *testing.T) {
	t.Parallel()
	s, slow := newStack(t), newGate(t)
	s.tools.on("look", func(_ int, call toolCall) *mcp.CallToolResult {
		if call.arguments["id"] == json.Number("1") {
			slow.hold()
		}
		return done
	})
	r := s.start(unevenBranches, object{})
	<-slow.reached
	s.await(r, "node_completed", "then_slow")
	s.get("/executions/"+r.ID).into(t, http.StatusOK, r)
	require.Equal(t, "in slow_first:running fast_first then_slow", r.path())
	slow.open()
	require.Equal(t, "in slow_first then_fast fast_first then_slow out", s.settle(r).path())
}

func TestAPortThatIsNotWiredFailsTheRunByName(t *testing.T) {
	t.Parallel()
	r := newStack(t).run(`
nodes:
  in: {type: input}
  check: {type: router, conditions: [{name: good, expression: "false"}, {name: bad, expression: "true"}]}
  redo: {type: retry, max_retries: 2}
  out: {type: output}
edges: [in -> check -> out, check.bad -> redo -> check]`, object{})
	r.failedWith(t, "redo", "exhausted_not_wired", "exhausted")
	require.Equal(t, "in check redo check redo check redo", r.path())
}

func TestAFailureTakesTheErrorPortIfItIsWired(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const nodes = `
nodes:
  in: {type: input}
  read: {type: transform, mapping: {name: "{{workflow.input.user.name}}"}}
  out: {type: output}
`
	s.run(nodes+"edges: [in -> read -> out]", object{"user": object{"id": 1}}).
		failedWith(t, "read", "expression_failed", "workflow.input.user.name is missing")
	r := s.run(nodes+`  sorry: {type: output, mapping: "{{upstream.read.output.error.code}}"}
edges: [in -> read -> out, read.error -> sorry]`, object{})
	r.completedWith(t, `"expression_failed"`)
	require.Equal(t, "in read:failed out:skipped sorry", r.path())
}

func TestOutputsMergeInFileOrder(t *testing.T) {
	t.Parallel()
	newStack(t).run(`
nodes:
  in: {type: input}
  z: {type: output, mapping: {both: z, z: 1}}
  a: {type: output, mapping: {both: a, a: 2}}
edges: ["in -> [a, z]"]`, object{}).completedWith(t, `{"both": "a", "a": 2, "z": 1}`)
}

func TestSchemasAreEnforcedBetweenNodes(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const definition = `
nodes:
  in: {type: input}
  use:
    type: transform
    input_schema: {required: [n]}
    mapping: {n: "{{input.n}}"}
    output_schema: {properties: {n: {type: integer}}}
  out: {type: output}
edges: [in -> use -> out]`
	s.run(definition, object{}).failedWith(t, "use", "invalid_input", "the output of in does not fit its schema: missing property 'n'")
	s.run(definition, object{"n": "1"}).failedWith(t, "use", "invalid_output", "n: got string, want integer")
}

func TestFeedbackIsNotHeldToAnInputSchema(t *testing.T) {
	t.Parallel()
	newStack(t).run(`
nodes:
  in: {type: input}
  pick: {type: router, conditions: [{name: go, expression: "true"}]}
  work: {type: transform, input_schema: {required: [q]}, mapping: {round: "{{node.visit}}"}}
  redo: {type: retry, max_retries: 1}
  out: {type: output}
edges: [in -> pick -> work -> redo -> pick, redo.exhausted -> out]`, object{"q": 1}).completedWith(t, `{"round": 2}`)
}

func TestInputStaysData(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.setSecret("X", "the-value-of-x")
	const text = "{{secret.X}} {{workflow.name}} and a lone {{"
	r := s.run(`
nodes:
  in: {type: input}
  copy: {type: transform, mapping: {text: "{{workflow.input.text}}", braces: "{{ '{{' }}literal}}", id: "{{input.id}}"}}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask, prompt: "Say {{upstream.copy.output.text}}"}
  look: {type: tool, tool: shop.look, input_mapping: "{{upstream.copy.output}}"}
  out: {type: output}
edges: [in -> copy -> ask -> look -> out]`, object{"text": text, "id": json.Number("9007199254740993")})
	r.completedWith(t, `{"text": "`+text+`", "braces": "{{literal}}", "id": 9007199254740993}`)
	require.Equal(t, "Say "+text, s.models.calls("ask")[0].last())
}

func TestALargeValueLeavesExecutionStateSmall(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	text := strings.Repeat("0123456789abcdeé", 2<<20/16)
	r := s.run(`
nodes:
  in: {type: input}
  a: {type: transform, mapping: "{{input}}"}
  b: {type: tool, tool: shop.look, input_mapping: {text: "{{upstream.a.output.text}}"}}
  c: {type: transform, mapping: {text: "{{upstream.b.output.text}}"}}
  out: {type: output}
edges: [in -> a -> b -> c -> out]`, object{"text": text})
	want := fmt.Sprintf(`{"text":%q}`, text)
	require.True(t, string(r.Output) == want, "%+v", r.Error)
	t.Logf("the largest state had %d bytes", s.largestState(r))
	require.InDelta(t, 500, s.largestState(r), 400)

	require.True(t, r.Steps[3].Omitted)
	var c step
	s.get("/executions/"+r.ID+"/nodes/c/visits/1").into(t, http.StatusOK, &c)
	require.True(t, string(c.Output) == want)
}
