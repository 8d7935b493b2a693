//go:build !localstack

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// The files are those that the page shows, each under the name in its first line.
func TestTheRosterWorksAsItsPageSays(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	page, err := os.ReadFile("../docs/roster.md")
	require.NoError(t, err)
	for _, block := range regexp.MustCompile("(?s)```yaml\n# (\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		p.write(block[1], block[2])
	}
	p.write("agents/skills/refunds.md", "Refund within 30 days.")
	p.write("agents/prices.csv", "pro,9")
	require.Equal(t, "agents/support.yaml is valid\n", p.exec(0, "validate", "agents/support.yaml").stdout.String())
	require.Contains(t, p.exec(0, "validate", "reply.yaml").stdout.String(), "[agent_not_found]")

	require.Contains(t, p.exec(0, "agents", "push", "agents/support.yaml").stdout.String(), "Saved the agent support as version 1\nsha256:")
	require.Equal(t, "reply.yaml is valid\n", p.exec(0, "validate", "reply.yaml").stdout.String())
	require.Empty(t, p.exec(0, "graph", "reply.yaml").stderr.String())
	p.models.says("You", turn{text: `{"reply": "Refunded", "summary": {"name": "summary.md", "content": "# Refund"}}`})
	var output struct{ Summary string }
	require.NoError(t, json.Unmarshal(p.run(0, "run", "reply.yaml", "--input", `{"text": "My money back", "plan": "pro"}`).Output, &output))
	p.exec(0, "files", "download", output.Summary)
	saved, err := os.ReadFile(filepath.Join(p.dir, "summary.md"))
	require.NoError(t, err)
	require.Equal(t, "# Refund", string(saved))
	require.Contains(t, p.exec(1, "files", "download", output.Summary).stderr.String(), "summary.md exists")

	p.exec(0, "agents", "archive", "support")
	require.Regexp(t, `support +1 +archived +Answers`, p.exec(0, "agents", "list").stdout.String())
	require.Contains(t, p.exec(1, "activate", "reply").stderr.String(), "[agent_archived]")
	p.exec(0, "agents", "restore", "support")
	p.exec(0, "activate", "reply")
	require.Contains(t, p.exec(0, "agents", "show", "support", "1").stdout.String(), "name: support\n")
}
