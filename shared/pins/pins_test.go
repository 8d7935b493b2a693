package pins

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/store/sqlite"
	"agentforge/shared/tools/toolport"
)

func TestPinsOnlyGrowAndAreReadOncePerProcess(t *testing.T) {
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	require.NoError(t, err)
	process := func() Version {
		return Version{Table: db, Blobs: db, Workspace: "w", Workflow: "flow", Number: 1, Cache: &Cache{}}
	}
	one, other := process(), process()
	_, err = one.Add(t.Context(), "crm", []toolport.Tool{{Name: "find", Description: "first"}, {Name: "tag", Description: "first"}}, "find")
	require.NoError(t, err)
	_, settled, err := one.Get(t.Context(), "crm", "*")
	require.NoError(t, err)
	require.False(t, settled)

	want := &Pinned{"crm", []toolport.Tool{{Name: "find", Description: "first"}, {Name: "tag", Description: "second"}}, true}
	got, err := other.Add(t.Context(), "crm", []toolport.Tool{{Name: "find", Description: "second"}, {Name: "tag", Description: "second"}}, "*")
	require.NoError(t, err)
	require.Equal(t, want, got)
	got, err = one.Add(t.Context(), "crm", []toolport.Tool{{Name: "wipe"}}, "*", "wipe")
	require.NoError(t, err)
	require.Equal(t, want, got)

	require.NoError(t, db.Close())
	got, settled, err = one.Get(t.Context(), "crm", "tag", "wipe", "*")
	require.Equal(t, []any{want, true, nil}, []any{got, settled, err})
}
