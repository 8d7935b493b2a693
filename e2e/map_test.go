package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

// oneMap maps the input's list; settings includes the node.
func oneMap(settings string) string {
	return `
nodes:
  in: {type: input}
  each: {type: map, items: "{{input.list}}", ` + settings + `}
  out: {type: output}
edges: [in -> each -> out]
`
}

func numbers(count int) object {
	list := make([]int, count)
	for i := range list {
		list[i] = i
	}
	return object{"list": list}
}

func TestAMapKeepsItsOrderAndItsBoundOnConcurrency(t *testing.T) {
	t.Parallel()
	s, lastArrived := newStack(t), newGate(t)
	var active, most atomic.Int32
	var three sync.WaitGroup
	three.Add(3)
	s.tools.on("look", func(n int, call toolCall) *mcp.CallToolResult {
		if now := active.Add(1); now > most.Load() {
			most.Store(now)
		}
		defer active.Add(-1)
		if n <= 3 {
			three.Done()
			three.Wait()
		}
		// The first item ends last.
		if id := fmt.Sprint(call.arguments["id"]); id == "0" {
			<-lastArrived.reached
		} else if id == "5" {
			lastArrived.arrive()
		}
		return mcp.NewToolResultStructuredOnly(call.arguments)
	})
	r := s.run(`
nodes:
  in: {type: input}
  base: {type: transform, mapping: 100}
  each:
    type: map
    items: "{{input.list}}"
    max_concurrency: 3
    node: {type: tool, tool: shop.look, input_mapping: {id: "{{item}}"}, output_mapping: "{{result.id + upstream.base.output}}"}
  out: {type: output}
edges: [in -> base -> each -> out]`, numbers(6))
	r.completedWith(t, `{"errors": [], "items": [100, 101, 102, 103, 104, 105]}`)
	require.EqualValues(t, 3, most.Load())
	require.Equal(t, "in base each out", r.path())
	require.Len(t, r.Steps[2].Steps, 6)
	require.Equal(t, "each.1.4", r.Steps[2].Steps[4].Scope)
	require.Contains(t, s.trace(r, "each", 1, "each.1.4").raw, `"input":{"id":4}`)
}

func TestAMapsListIsChecked(t *testing.T) {
	t.Parallel()
	s, doubling := newStack(t), oneMap(`max_items: 2, node: {type: transform, mapping: "{{item * 2}}"}`)
	s.run(doubling, numbers(0)).completedWith(t, `{"errors": [], "items": []}`)
	s.run(doubling, numbers(3)).failedWith(t, "each", "too_many_items", "3 items, and max_items is 2")
	s.run(doubling, object{"list": "abc"}).failedWith(t, "each", "invalid_items", "abc")
}

func TestAnItemThatFails(t *testing.T) {
	t.Parallel()
	s, input := newStack(t), object{"list": []any{object{"n": 1}, object{}, object{"n": 3}}}
	const node = `max_concurrency: 1, node: {type: transform, mapping: "{{item.n}}"}`

	r := s.run(oneMap("on_item_error: continue, "+node), input)
	r.completedWith(t, `{"items": [1, null, 3],
		"errors": [{"index": 1, "code": "expression_failed", "message": "mapping: in `+"`item.n`"+`: item.n is missing: item is an empty object"}]}`)

	r = s.run(oneMap(node), input)
	r.failedWith(t, "each", "expression_failed", "item 1: ")
	require.Equal(t, "each each:failed", pathOf(r.Steps[1].Steps), "no further item starts")

	r = s.run(strings.Replace(oneMap(node), "-> out]", "-> out, each.error -> out]", 1), input)
	require.Equal(t, "in each:failed out", r.path())
	require.Contains(t, string(r.Output), "item 1: ")
}

func TestItemsWaitForPeopleEachOnItsOwn(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	r := s.run(oneMap("max_concurrency: 2, node: {type: approval}"), object{"list": []string{"a", "b", "c"}})
	r.waitsAt(t, "waiting_for_approval", "each:approval", "each:approval")
	require.Equal(t, "in each:waiting", r.path())
	s.answer(r, "each", object{"action": "approved"}).problem(t, http.StatusUnprocessableEntity, "wait_id_required")
	s.restart()
	for _, answer := range [][2]string{{"1", "rejected"}, {"2", "approved"}, {"0", "approved"}} {
		r = s.respond(r, "each", object{"action": answer[1], "wait_id": "each.1." + answer[0] + "/each.1.approval"})
	}
	require.Equal(t, "completed", r.Status)
	require.Regexp(t, `"approved".*"value":"a".*"rejected".*"value":"b".*"approved".*"value":"c"`, string(r.Output))
}

func TestAMapInALoopRunsItsItemsInEachRound(t *testing.T) {
	t.Parallel()
	newStack(t).run(`
nodes:
  in: {type: input}
  round: {type: transform, mapping: "{{node.visit}}"}
  rows:
    type: map
    items: [[1, 2], [3]]
    node: {type: map, items: "{{item}}", node: {type: transform, mapping: "{{item * 10 + upstream.round.output}}"}}
  redo: {type: retry, max_retries: 1}
  out: {type: output, mapping: "{{upstream.rows.output.items.map(row, row.items)}}"}
edges: [in -> round -> rows -> redo -> round, redo.exhausted -> out]`, object{}).completedWith(t, `[[12, 22], [32]]`)
}

func TestLargeItemsStayOutOfTheExecutionState(t *testing.T) {
	t.Parallel()
	s, list := newStack(t), []string{}
	for i := range 4 {
		list = append(list, strings.Repeat("x", 100_000+i))
	}
	r := s.run(oneMap(`node: {type: transform, mapping: "{{size(item)}}"}`), object{"list": list})
	r.completedWith(t, `{"errors": [], "items": [100000, 100001, 100002, 100003]}`)
	require.Less(t, s.largestState(r), 1000)
}

func TestAPlannerMakesItsWorkersAtRunTime(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	task := func(title string) string { return fmt.Sprintf(`{"title": %q, "instructions": "Do %[1]s"}`, title) }
	s.models.says("plan", turn{text: "Let me think."},
		calling("decompose", `{"tasks": [`+task("a")+","+task("b")+","+task("c")+`]}`),
		calling("decompose", `{"tasks": [`+task("a")+","+task("b")+`]}`))
	s.models.on("work", func(_ int, request chat) turn { return turn{text: "Did: " + request.last()} })
	r := s.run(`
nodes:
  in: {type: input}
  plan: {type: agent, model: openai/gpt-4o, system_prompt: plan, tools: [{tool: decompose, max_tasks: 2}]}
  workers:
    type: map
    items: "{{upstream.plan.output.tasks}}"
    node: {type: agent, model: openai/gpt-4o, system_prompt: work, prompt: "{{item.instructions}}"}
  out: {type: output, mapping: "{{upstream.workers.output.items.map(i, i.text)}}"}
edges: [in -> plan -> workers -> out]`, object{})
	r.completedWith(t, `["Did: Do a", "Did: Do b"]`)
	plans := s.models.calls("plan")
	require.Contains(t, plans[1].last(), "calling the tool decompose")
	require.Contains(t, plans[2].last(), "maxItems")
	require.Equal(t, []int{3, 5000, 2000}, []int{len(plans), r.Usage.Input, r.Steps[2].Usage.Input})
}
