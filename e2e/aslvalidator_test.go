//go:build node && !localstack

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/validate"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
	"agentforge/statemachines/compiler"
	"agentforge/statemachines/graphtest"
)

func TestCompiledMachinesPassASLValidator(t *testing.T) {
	t.Parallel()
	definitions := map[string]workflow.Source{"delivery": {Text: graphtest.Delivery.Example(1).Definition("test")}}
	definitions["workflows as tools"] = deepCalls
	graphs := shortened(150, 25)
	for seed := range graphs {
		definition := graphtest.Generate.Example(seed).Definition("child")
		if definitions[fmt.Sprint("seed-", seed)] = (workflow.Source{Text: definition}); seed < graphs/5 {
			definitions[fmt.Sprint("nested-", seed)] = bundle(oneMap("node: {type: subflow, workflow: child}"), "child.yaml", string(definition))
		}
	}
	examples, _ := filepath.Glob("../examples/*/workflow.yaml")
	require.NotEmpty(t, examples)
	for _, example := range examples {
		definitions[example] = exampleSource(t, filepath.Base(filepath.Dir(example)))
	}
	machines := map[string]json.RawMessage{"control": []byte(`{"StartAt": "a", "States": {"a": {"Type": "Pass", "Next": "nowhere"}}}`)}
	for name, definition := range definitions {
		program, findings := validate.Check(definition, &workspace.Config{})
		require.NoError(t, findings.Err())
		machine, err := compiler.Compile(program, compiler.Placeholder)
		require.NoError(t, err)
		machines[name] = machine.Definition
	}
	input, err := json.Marshal(machines)
	require.NoError(t, err)
	validator := exec.CommandContext(t.Context(), "node", "testdata/validate-asl.cjs")
	validator.Stdin, validator.Stderr = strings.NewReader(string(input)), os.Stderr
	output, err := validator.Output()
	require.NoError(t, err)

	var errorsOf map[string]string
	require.NoError(t, json.Unmarshal(output, &errorsOf))
	require.Len(t, errorsOf, len(machines))
	for name, errors := range errorsOf {
		require.Equal(t, name == "control", errors != "", "%s: %s", name, errors)
	}
}
