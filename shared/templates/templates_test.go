package templates

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/audit"
	"agentforge/shared/auditlog"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/secret/vault"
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

func TestASchemaThatIsAParamKeepsItsReferences(t *testing.T) {
	const tree = `{"schema": {"type": "object", "required": ["owner"], "$defs": {"Person": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}},
		"properties": {"owner": {"$ref": "#/$defs/Person"}, "parts": {"type": "array", "items": {"$ref": "#"}}}}}`
	program, _ := programOf(t, "json-validator", tree)
	promised := nodes.Promised(program.Node("agent").Spec)
	for parts, fits := range map[string]bool{`{"owner": {"name": "b"}}`: true, `{"owner": {}}`: false, `{"problems": [], "status": "unrepairable"}`: false} {
		answer, err := jsonvalue.Decode([]byte(`{"problems": [], "status": "valid", "value": {"owner": {"name": "a"}, "parts": [` + parts + `]}}`))
		require.NoError(t, err)
		assert.Equal(t, fits, promised.Validate(answer) == nil, parts)
	}
	assert.NoError(t, promised.Validate(promised.Sample()))
}

func TestAProjectSaysWhenItsMadeUpReplyDoesNotFit(t *testing.T) {
	project, err := builtIns()["data-extractor"].Project(Choices{Params: json.RawMessage(`{"schema": {"properties": {"sku": {"type": "string", "pattern": "^[A-Z]+$"}}}}`)})
	require.NoError(t, err)
	require.Len(t, project.Warnings, 1)
	assert.Regexp(t, `script.yaml.*data.sku`, project.Warnings[0])
}

func TestAModelParamNeedsAnID(t *testing.T) {
	for _, id := range []string{"", " ", "openai/"} {
		_, err := builtIns()["translator"].Project(Choices{Params: json.RawMessage(`{"model_id": "` + id + `"}`)})
		assert.ErrorContains(t, err, "name a model", id)
	}
}

func TestAProjectsExampleIsTheFirstCaseThatDoesNotFail(t *testing.T) {
	p, err := Open(Files{
		"template.yaml": "{name: own, version: 1.0.0, description: Greets, agent_config: {model: openai/gpt-4o, system_prompt: '{{context.house}}'}}",
		"template.test.yaml": `cases: {refused: {input: 1, expect: {error: {code: invalid_input}}}, broken: {input: 2, expect: {status: failed}},
  greets: {input: 3, context: {house: Ritz}}}`,
	})
	require.NoError(t, err)
	project, err := p.Project(Choices{})
	require.NoError(t, err)
	assert.JSONEq(t, "3", project.Files[InputFile])
	assert.JSONEq(t, `{"house": "Ritz"}`, string(project.Context))
}

func TestASecretIsRefusedBeforeAnythingIsStored(t *testing.T) {
	for name, text := range map[string]string{
		"notes.txt":       "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6",
		"agentforge.yaml": "mcp_servers: {crm: {command: crm, env: {CRM_PASSWORD: opensesame}}}",
	} {
		files := maps.Clone(builtIns()["translator"].Files)
		files[name] = text
		_, err := new(Registry).Save(t.Context(), "default", files, vault.Screen{}, auditlog.Author{})
		assert.ErrorContains(t, err, name)
		assert.NotRegexp(t, "ghp_|opensesame", err)
	}
	for name, p := range builtIns() {
		assert.NoError(t, p.Files.refuseSecrets(vault.Screen{}), name)
	}
}
