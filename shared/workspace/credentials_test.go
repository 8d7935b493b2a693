package workspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentforge/shared/workspace"
)

func TestAFileWithACredentialInClearCanBeReadButNotStored(t *testing.T) {
	for file, path := range map[string]string{
		`mcp_servers: {a: {command: x, env: {CRM_TOKEN: t0ps3cret}}}`:                "mcp_servers.a.env.CRM_TOKEN",
		`mcp_servers: {a: {command: x, args: [--api-key, t0ps3cret]}}`:               "mcp_servers.a.args[1]",
		`mcp_servers: {a: {url: "https://me:t0ps3cret@a.example"}}`:                  "mcp_servers.a.url",
		`mcp_servers: {a: {url: "https://a.example", auth: {header: X, value: y}}}`:  "mcp_servers.a.auth.value",
		`providers: {p: {base_url: "https://a.example", api_key: t0ps3cret0123456}}`: "providers.p.api_key",
	} {
		if findings := findingsOf(file); assert.Len(t, findings, 1, file) {
			assert.Contains(t, findings[0].Message, path+" holds")
			assert.NotContains(t, findings[0].Message, "t0ps3cret")
			assert.NoError(t, findings.Err())
			assert.Error(t, workspace.ToStore(findings).Err())
		}
	}
	validConfig(t, `
mcp_servers: {a: {command: x, args: [--no-password, --verbose], env: {TOKEN_URL: "https://a.example"}, tools: {login: {escape: {api_key: url}}}}}
providers: {local: {base_url: "http://127.0.0.1:1234/v1", api_key: lm-studio}}`)
}
