package audit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/audit"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

func TestAPayloadIsTrustedOnlyIfItsTriggerSaysSoToo(t *testing.T) {
	config, findings := workspace.Parse("agentforge.yaml", []byte(`mcp_servers: {crm: {transport: http, url: "https://crm.example.com"}}`))
	require.Empty(t, findings)
	for _, c := range []struct{ input, triggers, blocked string }{
		{"own", "{type: webhook}", "the payload of the trigger webhook is untrusted"},
		{"own", "{type: webhook, trust: trusted}, {type: sqs, name: orders}", "the payload of the trigger orders is untrusted"},
		{"in", "{type: webhook, trust: trusted}", "the run's input is untrusted"},
		{"own", "{type: webhook, trust: trusted, secret: '{{secret.HOOK_GITHUB}}'}, {type: sqs, trust: trusted}", ""},
		{"own", `{type: webhook, trust: trusted, secret: "{{secret.HOOK_CI_2}}"}`, ""},
		{"own", "{type: schedule, every: 1h, input: {amount: 5}}", ""},
	} {
		for _, write := range []string{"pay", "ping"} {
			text := flow("test", c.input+" -> "+write+" -> out", "/triggers: ["+c.triggers+"]")
			_, verdict := audit.Check(workflow.Source{Name: "test.yaml", Text: text}, config)
			if err := verdict.Findings.ForActivation().Err(); c.blocked == "" {
				require.NoError(t, err, c.triggers)
			} else {
				require.ErrorContains(t, err, c.blocked, c.triggers)
			}
		}
	}
}
