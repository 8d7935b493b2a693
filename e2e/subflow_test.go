package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"agentforge/shared/workflow"
	"agentforge/statemachines/graphtest"
)

func bundle(body string, files ...string) workflow.Source {
	source := workflow.Source{Name: "test.yaml", Text: []byte(named(body)), Files: map[string][]byte{}}
	for i := 0; i < len(files); i += 2 {
		source.Files[files[i]] = []byte(files[i+1])
	}
	return source
}

func callingFlow(name string) string {
	return "nodes: {in: {type: input}, call: {type: subflow, workflow: " + name + "}, out: {type: output}}\nedges: [in -> call -> out]"
}

func TestASubflowHasItsOwnInputAndItsOwnNodes(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	source := bundle(`
nodes:
  in: {type: input}
  first: {type: subflow, workflow: parts/double.yaml, input_mapping: {n: "{{input.a}}"}}
  second: {type: subflow, workflow: parts/double.yaml}
  out: {type: output}
edges: [in -> first -> second -> out]`, "parts/double.yaml", `
name: double
nodes:
  in: {type: input, schema: number.json}
  out: {type: output, mapping: {n: "{{workflow.input.n * 2}}", by: "{{workflow.name}}", for: "{{context.user}}"}}
edges: [in -> out]`, "parts/number.json", `{"type": "object", "required": ["n"], "properties": {"n": {"type": "number"}}}`)
	r := s.runBundle(source, object{"input": object{"a": 3}, "context": object{"user": "u7"}})
	r.completedWith(t, `{"by": "double", "for": "u7", "n": 12}`)
	require.Equal(t, "in out", pathOf(r.Steps[1].Steps))
	s.runBundle(source, object{"input": object{"a": "three"}}).failedWith(t, "first", "invalid_input", "the input of parts/double.yaml")
}

func TestASavedSubflowIsPinnedAndRecursionIsRefused(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	save := func(name, body string) response {
		return s.post("/workflows/"+name+"/versions", "name: "+name+"\n"+body)
	}
	saying := func(word string) string {
		return "nodes: {in: {type: input}, out: {type: output, mapping: " + word + "}}\nedges: [in -> out]"
	}
	require.Contains(t, save("test", callingFlow("child")).problem(t, 422, "invalid_definition"), `there is no workflow "child"`)
	save("child", saying("one")).into(t, http.StatusCreated, &object{})
	s.post("/workflows/child/versions/1/activate", nil).into(t, http.StatusOK, &object{})
	save("child", saying("two")).into(t, http.StatusCreated, &object{})
	pinned := s.push(named(callingFlow("child")))

	s.post("/workflows/child/versions/2/activate", nil).into(t, http.StatusOK, &object{})
	r := &run{}
	s.post("/workflows/test/executions", object{"version": pinned}).into(t, http.StatusCreated, r)
	s.settle(r).completedWith(t, `"one"`)
	s.run(callingFlow("child"), object{}).completedWith(t, `"two"`)
	s.run(callingFlow("child, version: 1"), object{}).completedWith(t, `"one"`)

	require.Contains(t, save("child", callingFlow("test")).problem(t, 422, "invalid_definition"), "child -> test -> child")
}

func TestASubflowThatFailsStopsOnlyItself(t *testing.T) {
	t.Parallel()
	s, asked := newStack(t), newGate(t)
	s.tools.on("look", func(int, toolCall) *mcp.CallToolResult { asked.hold(); return mcp.NewToolResultError("no such order") })
	path, version := s.pushBundle(bundle(`
nodes:
  in: {type: input}
  call: {type: subflow, workflow: child}
  sorry: {type: approval}
  out: {type: output}
edges: [in -> call -> out, call.error -> sorry -> out]`, "child.yaml", `
name: child
nodes:
  in: {type: input}
  look: {type: tool, tool: shop.look}
  review: {type: approval}
  charge: {type: tool, tool: shop.charge}
  out: {type: output}
edges: [in -> look -> out, in -> review -> charge -> out]`))
	r := &run{}
	s.post(path, object{"version": version}).into(t, http.StatusCreated, r)
	s.await(r, "node_waiting", "review")
	asked.open()
	r = s.settle(r)
	r.waitsAt(t, "waiting_for_approval", "sorry:approval")
	require.Equal(t, "in look:failed review:cancelled", pathOf(r.Steps[1].Steps))
	s.answer(r, "review", object{"action": "approved"}).problem(t, http.StatusConflict, "withdrawn")
	s.respond(r, "sorry", object{"action": "approved"}).
		completedWith(t, `{"error": {"code": "tool_failed", "message": "look: shop.look failed: no such order"}}`)
	require.Empty(t, s.tools.calls("charge"))
}

// Each item of a map runs the same random graph as a subflow, and each must go as the model says.
func TestRandomGraphsRunTheSameInsideAMapOfSubflows(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	for seed := range shortened(nestedGraphs, min(nestedGraphs, 10)) {
		g := graphtest.Generate.Example(seed)
		r := s.runBundle(bundle("limits: {max_node_executions: 2000}"+oneMap("on_item_error: continue, node: {type: subflow, workflow: child.yaml}"),
			"child.yaml", string(g.Definition("child"))), object{"input": numbers(2)})
		for len(r.Waiting) > 0 {
			wait := r.Waiting[len(r.Waiting)-1]
			r = s.respond(r, wait.Node, object{"action": g.Node(wait.Node).Port(wait.Visit), "wait_id": wait.WaitID})
		}
		require.Equal(t, "completed", r.Status, "seed %d", seed)
		require.Len(t, r.Steps[1].Steps, 2)
		for _, item := range r.Steps[1].Steps {
			inner := &run{Status: item.Status, Output: item.Output, Steps: item.Steps}
			inner.Error.Code, inner.Error.Message = item.Error.Code, item.Error.Message
			t.Run(fmt.Sprint(seed), func(t *testing.T) { requireAsModelled(t, g, inner) })
		}
	}
}
