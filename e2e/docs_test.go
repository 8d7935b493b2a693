//go:build !localstack

package e2e

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/script"
	"agentforge/shared/workspace"
)

func firstYAML(t *testing.T, page string) []byte {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(text)
	require.NotNil(t, block, page)
	return block[1]
}

func TestTheFilesInTheDocsWork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("haiku.yaml", string(firstYAML(t, "../README.md")))
	require.Equal(t, "haiku.yaml is valid\n", p.exec(0, "validate", "haiku.yaml").stdout.String())
	r := p.run(3, "run", "haiku.yaml", "--input", `{"topic": "rain"}`)
	p.run(0, "respond", r.ID, "review", "--action", "approved").completedWith(t, `{"text": "Rely says hello"}`)

	for _, page := range []string{"workspace", "tools", "models", "budgets", "notifications", "secrets", "knowledge", "access", "telemetry", "builder"} {
		_, findings := workspace.Parse(page, firstYAML(t, "../docs/"+page+".md"))
		require.Empty(t, findings)
	}
	p.write("digest.yaml", string(firstYAML(t, "../docs/templates.md")))
	require.Equal(t, "digest.yaml is valid\n", p.exec(0, "validate", "digest.yaml").stdout.String())
	_, findings := script.Parse("script", firstYAML(t, "../docs/cli.md"), nil)
	require.Empty(t, findings)
}
