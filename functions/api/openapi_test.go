package api_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/functions/api"
	"agentforge/shared/auth"
	"agentforge/shared/runs"
	"agentforge/shared/secret/vault"
	"agentforge/shared/versions"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

// The console's types are generated from the committed document, so that building it needs no server.
func TestTheCommittedDocumentIsTheOneThatIsServed(t *testing.T) {
	handler := api.New(api.Services{Keys: &auth.Keys{}, Versions: &versions.Service{}, Runs: &runs.Service{}, Secrets: &vault.Vault{}})
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/openapi.json", nil))
	var served bytes.Buffer
	require.NoError(t, json.Indent(&served, append(response.Body.Bytes(), '\n'), "", "  "))
	if *update {
		require.NoError(t, os.WriteFile("openapi.json", served.Bytes(), 0o600))
	}
	committed, err := os.ReadFile("openapi.json")
	require.NoError(t, err)
	require.True(t, bytes.Equal(committed, served.Bytes()), "the API has changed; run make golden, and review the diff of openapi.json")
}
