//go:build !localstack

package e2e

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/editor"
	"agentforge/shared/fileschema/fileschematest"
)

func TestAFilesFirstLineLeadsToTheSchemaThatWasWritten(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.exec(0, "schema", "--write")
	for _, file := range []string{"flow.test.yaml", "./flows/deep/flow.test.yaml"} {
		_, named, _ := strings.Cut(strings.TrimSpace(editor.Line(editor.Test, file)), "# yaml-language-server: $schema=")
		require.Equal(t, p.exec(0, "schema", "test").stdout.String(), p.read(path.Join(path.Dir(file), named)))
	}
	require.Contains(t, p.exec(2, "schema", "workflo").stderr.String(), `did you mean "workflow"?`)
	require.Contains(t, p.exec(2, "schema").stderr.String(), "workflow, agent, template, workspace")
}

func TestTheSchemaOfTestFiles(t *testing.T) {
	t.Parallel()
	fileschematest.Complete(t, editor.Test.Schema())
	validate := fileschematest.Validator(t, editor.Files()[editor.Folder+"/agentforge-test.json"])
	files, _ := filepath.Glob("../examples/*/*.test.yaml")
	builtIn, _ := filepath.Glob("../shared/templates/builtin/*/*.test.yaml")
	require.NotEmpty(t, files)
	for _, file := range append(files, builtIn...) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NoError(t, validate(string(text)), file)
	}
	assert.NoError(t, validate(string(firstYAML(t, "../docs/workflow-tests.md"))))
	assert.ErrorContains(t, validate("cases: {a: {expect: {ouput: 1}}}"), "'ouput' not allowed")
	assert.ErrorContains(t, validate("cases: {a: {live_tools: [crm.lookup]}}"), "'live_tools' not allowed")
}
