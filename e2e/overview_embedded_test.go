//go:build !localstack

package e2e

import (
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
)

func TestAWorkspaceFileOnDiskIsEditedThereAndNeverShowsACredential(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := writeFile(t, dir, "agentforge.yaml", "# Ours.\nmodels: {}\n")
	s := newEmbedded(t, func(options *embedded.Options) { options.Configs.Fallback = path })
	onDisk := func() string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	read := s.workspaceFile()
	require.Equal(t, []string{"# Ours.\nmodels: {}\n", path}, []string{read.Definition, read.Path})

	const edited = "# Ours.\ndefaults: {timeout_seconds: 5}\n"
	s.send(http.MethodPut, "/workspace?dry_run=true&revision="+read.Revision, edited).into(t, http.StatusOK, &object{})
	s.send(http.MethodPut, "/workspace?revision="+read.Revision, "defualts: {}").problem(t, http.StatusUnprocessableEntity, "invalid_definition")
	require.Equal(t, read.Definition, onDisk())
	s.send(http.MethodPut, "/workspace?revision="+read.Revision, edited).into(t, http.StatusOK, &object{})
	require.Equal(t, edited, onDisk())
	require.Len(t, s.items("/audit-log?action=workspace.applied"), 1)
	require.NotContains(t, string(s.get("/workspace", "Authorization", "Bearer "+s.strangerKey).body), "Ours")

	writeFile(t, dir, "agentforge.yaml", "notifications: {smtp: {host: mail.example.com, from: a@example.com, username: a, password: swordfishandchips}}\n")
	detail := s.get("/workspace").problem(t, http.StatusUnprocessableEntity, "invalid_config")
	require.Contains(t, detail, "notifications.smtp.password")
	require.NotContains(t, detail, "swordfish")

	// Without a revision it is an apply, which leaves the file alone and takes its place.
	s.configure("policy: {}")
	require.Contains(t, onDisk(), "swordfish")
	require.Empty(t, s.workspaceFile().Path)
}
