package compiler_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentforge/shared/graph"
	"agentforge/shared/validate"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
	"agentforge/statemachines/asl"
	"agentforge/statemachines/compiler"
	"agentforge/statemachines/graphtest"
	"agentforge/statemachines/interpreter"
	"agentforge/statemachines/task"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	// Defaults that the command line can override, for a longer search.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1500")
	os.Exit(m.Run())
}

func compile(t require.TestingT, definition []byte) (*workflow.Program, json.RawMessage) {
	return compileSource(t, workflow.Source{Name: "test", Text: definition})
}

func compileSource(t require.TestingT, source workflow.Source) (*workflow.Program, json.RawMessage) {
	program, findings := validate.Check(source, &workspace.Config{})
	require.NoError(t, findings.Err(), "%s", source.Text)
	machine, err := compiler.Compile(program, compiler.Placeholder)
	require.NoError(t, err)
	return program, machine.Definition
}

// execute runs a graph's machine against functions that only choose ports, and returns the nodes that they were called for.
func execute(t require.TestingT, g graphtest.Graph) (path []string, ports map[string][]string) {
	program, definition := compile(t, g.Definition("test"))
	machine, err := interpreter.Load(definition)
	require.NoError(t, err)
	var mutex sync.Mutex
	ports = map[string][]string{}
	_, err = machine.NewExecution("", func(_ context.Context, _ string, payload []byte) ([]byte, error) {
		var request task.Request
		if err := json.Unmarshal(payload, &request); err != nil || request.Op == task.Finish {
			return []byte("{}"), err
		}
		mutex.Lock()
		defer mutex.Unlock()
		slots, node := graph.Slots(request.Slots), program.Graph.Node(request.Node)
		if !slots.Runs(node) || slots[node.ID].Visit != len(ports[node.ID]) {
			return nil, &interpreter.Error{Name: task.Halt, Cause: fmt.Sprintf("%s was called with the state %v", node.ID, slots)}
		}
		port := g.Node(node.ID).Port(slots[node.ID].Visit + 1)
		path, ports[node.ID] = append(path, node.ID), append(ports[node.ID], port)
		return json.Marshal(slots.Next(node, port))
	}).Run(context.Background(), []byte(`{"execution": {}}`))
	require.NoError(t, err, "%s", g.Definition("test"))
	return path, ports
}

func TestRandomGraphsVisitNodesAsTheModelSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := graphtest.Generate.Draw(t, "graph")
		_, ports := execute(t, g)
		require.Equal(t, g.Expect().Ports, ports, "%s", g.Definition("test"))
	})
}

// A generator that lost a shape would leave the test above green and empty.
func TestRandomGraphsHaveEveryShape(t *testing.T) {
	seen := map[string]int{}
	var survey func(block graph.Block, inside string)
	survey = func(block graph.Block, inside string) {
		switch block := block.(type) {
		case graph.Sequence:
			for _, part := range block {
				survey(part, inside)
			}
		case graph.Parallel:
			seen["branches in "+inside]++
			for _, part := range block {
				survey(part, "branch")
			}
		case *graph.Loop:
			seen["loop in "+inside]++
			survey(block.Body, "loop")
		case *graph.Node:
			if block.JoinAll && block.InLoop() {
				seen["join on all in loop"]++
			}
		}
	}
	for seed := range 300 {
		program, definition := compile(t, graphtest.Generate.Example(seed).Definition("test"))
		survey(program.Plan, "top")
		for _, state := range []string{"Parallel 2", ": reached?", ": again?"} {
			seen[state] += min(1, bytes.Count(definition, []byte(state)))
		}
	}
	for _, shape := range []string{
		"branches in loop", "branches in branch", "loop in branch", "loop in loop", "join on all in loop", "Parallel 2", ": reached?", ": again?",
	} {
		require.GreaterOrEqual(t, seen[shape], 10, shape)
	}
}

func TestThreeOverlappingLoopsEqualAPlainWalk(t *testing.T) {
	for seed := range 200 {
		g := graphtest.Delivery.Example(seed)
		path, _ := execute(t, g)
		require.Equal(t, g.Walk(), path, "seed %d", seed)
	}
}

func states(t *testing.T, definition []byte) map[string]*asl.State {
	t.Helper()
	machine, err := asl.Parse(definition)
	require.NoError(t, err)
	byName := map[string]*asl.State{}
	for _, state := range machine.States {
		byName[state.Name] = state
	}
	return byName
}

func TestOnePathAtATimeNeedsNoGuardsAndNoParallel(t *testing.T) {
	g := graphtest.Delivery.Example(1)
	_, definition := compile(t, g.Definition("test"))
	all := states(t, definition)
	for name := range all {
		require.Regexp(t, `^(\w+(: wait|: port\?)?|Start run|Finish run)$`, name)
	}
	for _, node := range g.Nodes {
		require.Equal(t, asl.Task, all[node.ID].Type)
	}
}

// transforms writes a workflow whose nodes are transforms, but for s and those that start with out.
func transforms(ids string, edges ...string) []byte {
	text := "name: test\nnodes:\n  s: {type: input}\n"
	for id := range strings.FieldsSeq(ids) {
		if strings.HasPrefix(id, "out") {
			text += fmt.Sprintf("  %s: {type: output}\n", id)
		} else {
			text += fmt.Sprintf("  %s: {type: transform, mapping: 1}\n", id)
		}
	}
	return []byte(text + "edges:\n  - " + strings.Join(edges, "\n  - "))
}

func TestAPlainNodeCostsOneTransition(t *testing.T) {
	_, definition := compile(t, transforms("a b out", "s -> a -> b -> out"))
	all := states(t, definition)
	var path []string
	for name := "Start run"; name != ""; name = all[name].Next {
		path = append(path, name)
	}
	require.Equal(t, []string{"Start run", "s", "a", "b", "out", "Finish run"}, path)
}

func TestBranchesStayWholeWhenTheyShareAnErrorOutput(t *testing.T) {
	_, definition := compile(t, transforms("a1 a2 b1 b2 join out out_failed",
		"s -> [a1, b1]", "a1 -> a2 -> join", "b1 -> b2 -> join -> out", "a1.error -> out_failed", "b1.error -> out_failed"))
	var branches [][]string
	for _, branch := range states(t, definition)["Parallel 1"].Branches {
		var nodes []string
		for _, state := range branch.States {
			if !strings.Contains(state.Name, " ") {
				nodes = append(nodes, state.Name)
			}
		}
		branches = append(branches, nodes)
	}
	require.Equal(t, [][]string{{"a1", "a2"}, {"b1", "b2"}}, branches)
}

func TestRefusesWhatStepFunctionsCannotHold(t *testing.T) {
	var ids []string
	for i := range 900 {
		ids = append(ids, fmt.Sprintf("node_with_quite_a_long_name_%d", i))
	}
	tooLong := transforms(strings.Join(ids, " ")+" out", strings.Join(slices.Concat([]string{"s"}, ids, []string{"out"}), " -> "))
	tooManySteps := `{name: test, limits: {max_node_executions: 4001}, edges: [s -> a -> r -> a, r.exhausted -> out],
  nodes: {s: {type: input}, a: {type: transform, mapping: 1}, r: {type: retry, max_retries: 5000}, out: {type: output}}}`
	for want, definition := range map[string][]byte{"Step Functions takes 1000000": tooLong, "4000 or less": []byte(tooManySteps)} {
		_, findings := validate.Check(workflow.Source{Name: "test", Text: definition}, &workspace.Config{})
		require.ErrorContains(t, findings.Err(), want)
	}
}

func TestExamplesCompileToTheirGoldenFiles(t *testing.T) {
	examples, _ := filepath.Glob("../../examples/*/workflow.yaml")
	require.NotEmpty(t, examples)
	for _, example := range examples {
		text, err := os.ReadFile(example)
		require.NoError(t, err)
		_, definition := compileSource(t, workflow.Bundle("test", text, os.DirFS(filepath.Dir(example))))
		got, err := json.MarshalIndent(definition, "", "  ")
		require.NoError(t, err)
		golden := "../golden/" + filepath.Base(filepath.Dir(example)) + ".asl.json"
		if *update {
			require.NoError(t, os.WriteFile(golden, append(got, '\n'), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		require.Equal(t, string(want), string(got)+"\n", "if the change is meant, run make golden")
	}
}
