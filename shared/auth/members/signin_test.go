package members

import (
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/store/sqlite"
)

// Hashing is seen by the memory that it takes, which unlike its time does not depend on the machine's load.
func TestEveryRefusedSignInHashesThePassword(t *testing.T) {
	table, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, table.Close()) })
	people := Service{Table: table, Now: time.Now}
	for _, workspace := range []string{auth.DefaultWorkspace, "unknown", "No#name"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := people.SignIn(t.Context(), Attempt{Workspace: workspace, Email: "a@example.com", Password: "wrong", Source: "127.0.0.1"})
		runtime.ReadMemStats(&after)
		require.True(t, fault.Is(err, "invalid_credentials"), err)
		require.GreaterOrEqual(t, after.TotalAlloc-before.TotalAlloc, uint64(noPassword.KiB)<<10, workspace)
	}
}
