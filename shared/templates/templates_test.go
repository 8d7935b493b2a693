package templates

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/audit"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

func programOf(t *testing.T, name, params string) (*workflow.Program, audit.Verdict) {
	project, err := builtIns()[name].Project(Choices{Params: json.RawMessage(params)})
	require.NoError(t, err)
	config := &workspace.Config{}
	if text, has := project.Files[workspace.FileName]; has {
		config, _ = workspace.Parse(workspace.FileName, []byte(text))
	}
	source, err := workflow.PinTemplates(project.Files.Bundle(project.Path), PinBuiltIn)
	require.NoError(t, err)
	return audit.Check(source, config)
}

func TestEachBuiltInHasItsFoldersNameAndPassesTheAudit(t *testing.T) {
	folders, err := builtinFolders.ReadDir("builtin")
	require.NoError(t, err)
	for _, folder := range folders {
		require.Contains(t, builtIns(), folder.Name())
		_, verdict := programOf(t, folder.Name(), "")
		assert.NoError(t, verdict.Findings.ForActivation().Err(), folder.Name())
		if builtIns()[folder.Name()].Kind != WholeWorkflow {
			assert.Empty(t, verdict.Findings, folder.Name())
		}
	}
}

func TestAModelsIDChoosesItsProvider(t *testing.T) {
	for id, want := range map[string]string{
		"gpt-4o": "openai/gpt-4o", "claude-sonnet-4-20250514": "anthropic/claude-sonnet-4-20250514", "gemini-2.5-flash": "google/gemini-2.5-flash",
		"ollama/library/llama3": "ollama/library/llama3", "my-tuned-model": "openai/my-tuned-model",
	} {
		program, _ := programOf(t, "translator", `{"model_id": "`+id+`"}`)
		assert.Equal(t, want, nodes.AskingOf(program.Node("agent").Spec).Model.String())
	}
}

func TestAnyValueSurvivesTheWorkflowsText(t *testing.T) {
	const value = `"a\n  model: x # {{input}} \u0085\u2028\u202e\u007f 'b' \\ 😀"`
	program, _ := programOf(t, "translator", `{"target_language": `+value+`}`)
	var want string
	require.NoError(t, json.Unmarshal([]byte(value), &want))
	assert.Equal(t, want, program.Written.Get("nodes").Get("agent").Get("params").Get("target_language").Text)
}

func TestARangeGetsTheNewestPublishedVersionBeforeAnyDeprecatedOne(t *testing.T) {
	releases := []Release{
		{Version: "3.0.0", Status: Draft}, {Version: "2.1.0-beta.1", Status: Published}, {Version: "2.0.0", Status: Deprecated},
		{Version: "1.10.0", Status: Published}, {Version: "1.9.0", Status: Published},
	}
	for wanted, want := range map[string]string{
		"": "1.10.0", "latest": "1.10.0", "^1.2": "1.10.0", "1": "1.10.0", "~1.9": "1.9.0", ">=1 <1.10": "1.9.0", "^2": "2.0.0",
		"2.1.0-beta.1": "2.1.0-beta.1", "3.0.0": "", "newest": "",
	} {
		got, err := choose("name", wanted, releases)
		assert.Equal(t, want, got.Version, wanted)
		assert.Equal(t, want == "", err != nil, wanted)
	}
}

func TestAPackageHasOnlyTextsThatStayInTheirFolder(t *testing.T) {
	for _, files := range []Files{
		{"../up": ""}, {"/root": ""}, {".git/hooks/pre-commit": ""}, {"a/.hidden": ""}, {`a\b`: ""}, {"C:x": ""}, {"": ""}, {"a/": ""},
		{"a": "", "a/b": ""}, {"a": "", "A": ""}, {"a": "\xff"}, {"a": strings.Repeat("x", maxBytes+1)},
	} {
		assert.Error(t, files.Check(), "%q", files.Paths())
	}
	assert.NoError(t, Files{"a": "", "prompts/a-b_c.md": "é"}.Check())
}
