package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func oncePer(settings, node string) string {
	return fmt.Sprintf(`
nodes:
  in: {type: input}
  each: {type: map, items: "{{input}}", once_per: "{{item}}", node: {%s}, %s}
  out: {type: output, mapping: "{{upstream.each.output.items}}"}
edges: [in -> each -> out]`, node, settings)
}

const passItem = `type: transform, mapping: "{{item}}"`

type sightings struct {
	Items []struct{ Key, Node, Run string }
}

func TestAMapTakesEachKeyOnceAndLeavesTheRestForLater(t *testing.T) {
	t.Parallel()
	s, flow := newBareStack(t), oncePer("max_items: 2", passItem)
	s.configure("")
	list := []any{"a#1 ü", 7, "a#1 ü", "7", json.Number("7.0"), "c"}
	s.settle(s.start(flow, object{"input": list, "script": object{}})).completedWith(t, `["a#1 ü", 7]`)
	first := s.run(flow, list)
	first.completedWith(t, `["a#1 ü", 7]`)
	s.run(flow, list).completedWith(t, `["c"]`)
	s.run(flow, list).completedWith(t, `[]`)
	s.run(flow, []any{"d", nil}).failedWith(t, "each", "invalid_items", "once_per, for item 1")

	var all, gone sightings
	s.get("/workflows/test/seen").into(t, http.StatusOK, &all)
	require.Len(t, all.Items, 3)
	s.remove("/workflows/test/seen?node=other&key=c").into(t, http.StatusOK, &gone)
	require.Empty(t, gone.Items)
	s.remove("/workflows/test/seen?key="+url.QueryEscape("a#1 ü")).into(t, http.StatusOK, &gone)
	require.Equal(t, []struct{ Key, Node, Run string }{{"a#1 ü", "each", first.ID}}, gone.Items)
	s.run(flow, list).completedWith(t, `["a#1 ü"]`)
}

func TestRunsAtOnceShareOutTheKeys(t *testing.T) {
	t.Parallel()
	s, list := newBareStack(t), []int{0, 1, 2, 3, 4, 5}
	s.configure("")
	order := object{"input": list, "version": s.push(named(oncePer("max_items: 2", passItem)))}
	started := make([]run, 4)
	for i := range started {
		s.post("/workflows/test/executions", order).into(t, http.StatusCreated, &started[i])
	}
	var all []int
	for i := range started {
		var taken []int
		require.NoError(t, json.Unmarshal(s.settle(&started[i]).Output, &taken))
		all = append(all, taken...)
	}
	require.ElementsMatch(t, list, all)
}

func TestARetryAndAForkKeepTheKeysOfARunThatFailed(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	flow := oncePer("", `type: tool, tool: shop.upsert, input_mapping: {id: "{{item}}"}`)
	s.tools.says("upsert", mcp.NewToolResultError("closed today"), done)
	failed := s.run(flow, []int{1})
	require.Equal(t, "failed", failed.Status)
	s.run(flow, []int{1}).completedWith(t, `[]`)

	s.control(failed, "retry", object{"from": "each"}).into(t, http.StatusOK, &run{})
	from := s.settle(failed)
	from.completedWith(t, `[{"done": true}]`)
	for range 2 {
		fork := &run{}
		s.control(from, "fork", object{"from": "each"}).into(t, http.StatusCreated, fork)
		from = s.settle(fork)
		from.completedWith(t, `[{"done": true}]`)
	}
}
