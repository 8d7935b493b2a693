package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRunsAreCountedAndOnlyWhatWasPaidIsSummed(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const flow = `
nodes:
  in: {type: input}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask}
  ok: {type: approval}
  out: {type: output}
edges: [in -> ask -> ok -> out]`
	s.respond(s.run(flow, object{}), "ok", object{"action": "approved"})
	s.run(flow, object{})
	s.settle(s.start(flow, object{"script": object{"models": object{"ask": []object{{"text": "Free", "input_tokens": 5000}}}}}))

	counts := func(query string) object {
		found := object{}
		for _, count := range s.items("/execution-counts" + query) {
			found[fmt.Sprint(count["status"])] = fmt.Sprint(count["runs"])
		}
		return found
	}
	require.Equal(t, object{"completed": "1", "waiting_for_approval": "2"}, counts(""))
	require.Equal(t, counts(""), counts("?workflow=test"))
	require.Empty(t, counts("?workflow=other"))

	// The runs may have begun on two days.
	var spend struct {
		Days []struct {
			Day, Workflow string
			Runs          int
			Cost          float64 `json:"cost_usd"`
		}
	}
	s.get("/spend?days=2").into(t, http.StatusOK, &spend)
	runs, cost := 0, 0.0
	for _, item := range spend.Days {
		day, err := time.Parse(time.DateOnly, item.Day)
		require.NoError(t, err)
		require.WithinDuration(t, time.Now(), day, 25*time.Hour)
		runs, cost = runs+item.Runs, cost+item.Cost
	}
	require.Equal(t, 3, runs)
	require.InDelta(t, 2*0.0035, cost, 1e-12)
}

func TestADefinitionIsDrawnAndCompiledWithItsShorthandWrittenOut(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	definition := named(`scope: [ticket]
nodes:
  in: {type: input, schema: {type: object}}
  make: {type: transform, mapping: {}}
  check: {type: evaluator, schema: {}, on_fail: retry_upstream}
  out: {type: output}
edges: [in -> make -> check -> out]`)
	s.push(definition)
	drawn := string(s.post("/graph", definition).body)
	require.JSONEq(t, drawn, string(s.get("/workflows/test/versions/1/graph").body))
	for _, part := range []string{
		`{"id":"check_retry","type":"retry","ports":["again","exhausted"],"implied":true}`, `{"from":"check","port":"pass","to":"out"}`,
		`"input_schema":{"type":"object"}`, `"scope":["ticket"]`,
	} {
		require.Contains(t, drawn, part)
	}
	var machine struct{ States object }
	s.post("/compile", definition).into(t, http.StatusOK, &machine)
	require.Contains(t, machine.States, "check_retry")
	for _, path := range []string{"/graph", "/compile"} {
		require.Contains(t, s.post(path, named("nodes: {in: {type: inptu}}")).problem(t, http.StatusUnprocessableEntity, "invalid_definition"), "inptu")
	}
}

func TestTheCatalogueNamesResourcesAndNotWhereTheyAre(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.configure(s.tools.config() + "models: {openai/ours: {input_per_mtok: 1, output_per_mtok: 25}}")
	catalogue := string(s.withRole("viewer").get("/catalogue").body)
	require.Contains(t, catalogue, `{"name":"openai/ours","input_per_mtok":1,"output_per_mtok":25,"frontier":true}`)
	require.Contains(t, catalogue, `{"name":"shop","tools":[{"name":"look","permission":"shop:read"}`)
	require.NotContains(t, catalogue, s.tools.URL)
}

type workspaceFile struct{ Definition, Revision, Path string }

func (s *stack) workspaceFile() (file workspaceFile) {
	s.get("/workspace").into(s.t, http.StatusOK, &file)
	return file
}

func TestAWorkspaceFileThatHasChangedSinceItWasReadIsNotReplaced(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	read := s.workspaceFile()
	require.Contains(t, read.Definition, s.tools.URL)
	s.send(http.MethodPut, "/workspace?revision="+read.Revision, "defaults: {timeout_seconds: 5}").into(t, http.StatusOK, &object{})
	s.send(http.MethodPut, "/workspace?revision="+read.Revision, read.Definition).problem(t, http.StatusPreconditionFailed, "changed_meanwhile")
	require.JSONEq(t, `{"defaults": {"timeout_seconds": 5}}`, s.workspaceFile().Definition)
}
