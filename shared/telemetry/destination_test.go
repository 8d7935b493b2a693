package telemetry

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/secret"
	"agentforge/shared/workspace"
)

// These only work out addresses. Nothing is sent to them.
func TestWhereTracesGo(t *testing.T) {
	const public, private, endpoint, headers = workspace.LangfusePublicKey, workspace.LangfuseSecretKey, workspace.OTLPEndpoint, workspace.OTLPHeaders
	for name, c := range map[string]struct {
		file                      workspace.Telemetry
		variables                 Variables
		url, authorization, error string
	}{
		"keys alone":       {variables: Variables{public: "p", private: "s"}, url: langfuseCloud + "/api/public/otel/v1/traces", authorization: "Basic cDpz"},
		"own Langfuse":     {variables: Variables{public: "p", private: "s", workspace.LangfuseBaseURL: "http://127.0.0.1:1/"}, url: "http://127.0.0.1:1/api/public/otel/v1/traces", authorization: "Basic cDpz"},
		"one key":          {variables: Variables{public: "p"}, error: "set LANGFUSE_SECRET_KEY too"},
		"OTEL_ comes next": {variables: Variables{public: "p", private: "s", endpoint: "http://127.0.0.1:1/a/"}, url: "http://127.0.0.1:1/a/v1/traces"},
		"whole address":    {variables: Variables{workspace.OTLPTracesEndpoint: "http://127.0.0.1:1/in", headers: "a=b, Authorization=Basic%20x+y="}, url: "http://127.0.0.1:1/in", authorization: "Basic x+y="},
		"file comes first": {file: workspace.Telemetry{Endpoint: "http://127.0.0.1:2/v1/traces"}, variables: Variables{endpoint: "http://127.0.0.1:1", headers: "Authorization=x"}, url: "http://127.0.0.1:2/v1/traces"},
		"unset secret":     {file: workspace.Telemetry{Endpoint: "{{secret.URL}}"}, error: "the secret URL is not set"},
		"grpc":             {variables: Variables{endpoint: "http://127.0.0.1:1", workspace.OTLPProtocol: "grpc"}, error: "usually 4318"},
		"bad headers":      {variables: Variables{endpoint: "http://127.0.0.1:1", headers: "token"}, error: "is not a list of NAME=VALUE"},
		"off in the file":  {file: workspace.Telemetry{Enabled: new(false)}, variables: Variables{public: "p", private: "s"}},
		"off by variable":  {variables: Variables{endpoint: "http://127.0.0.1:1", workspace.OTelDisabled: "TRUE"}},
		"gone":             {error: "is not set now"},
	} {
		t.Run(name, func(t *testing.T) {
			secrets, err := secret.Load(t.Context(), nil, "", nil)
			require.NoError(t, err)
			to, err := Locate(c.file, c.variables, secrets)
			switch {
			case c.error != "":
				require.ErrorContains(t, err, c.error)
			case c.url == "":
				require.Equal(t, []any{(*Destination)(nil), nil}, []any{to, err})
			default:
				require.NoError(t, err)
				require.Equal(t, []string{c.url, c.authorization}, []string{to.url, to.header.Get("Authorization")})
			}
		})
	}
}

func TestSpansThatAReceiverDropsAreCounted(t *testing.T) {
	for reply, rejected := range map[string]int64{"": 0, "{}": 0, "\x0a\x00": 0, "\x0a\x04\x12\x02hi": 0, "\x0a\x40\x08\x03\x12\x3ccut sh": 3} {
		require.Equal(t, rejected, rejectedIn([]byte(reply)), "%q", reply)
	}
}
