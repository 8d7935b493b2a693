package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/fileschema"
	"agentforge/shared/jsonvalue"
)

func TestTheAPIServesEachSchema(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	for _, kind := range fileschema.Kinds {
		require.JSONEq(t, jsonvalue.Text(kind.Schema()), string(s.get("/schemas/"+kind.Name).body), kind.Name)
	}
}
