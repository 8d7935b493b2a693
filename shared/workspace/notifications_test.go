package workspace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/secret"
	"agentforge/shared/workspace"
)

func TestSecretsMayStandInEveryNotificationText(t *testing.T) {
	config, findings := workspace.Parse("agentforge.yaml", []byte(`
notifications:
  slack: {webhook_url: "{{secret.A}}", signing_secret: "{{secret.B}}"}
  webhook: {url: "{{secret.C}}", secret: "whsec_{{secret.D}}", events: [ended]}
  smtp: {host: "{{secret.E}}", port: 465, tls: implicit, username: "{{secret.F}}", password: "{{secret.G}}", from: "{{secret.H}}"}
  from: "{{secret.I}}"
  base_url: "{{secret.J}}"
  alerts: {channels: [email, slack], recipients: ["{{secret.K}}"]}`))
	require.Empty(t, findings)
	assert.ElementsMatch(t, strings.Split("ABCDEFGHIJK", ""), secret.Names(config.Texts()...))
	assert.True(t, config.Notifications.Webhook.Wants("ended"))
	assert.False(t, config.Notifications.Webhook.Wants("waiting"))
	assert.Equal(t, []string{"email", "slack"}, config.Notifications.Alerts.Channels)
	assert.Equal(t, "{}", jsonvalue.Text(workspace.Audience{}))
}

func TestSampleNotificationsHaveNoError(t *testing.T) {
	config, findings := workspace.Parse("agentforge.yaml",
		[]byte(`notifications: {slack: {webhook_url: "{{secret.SLACK_URL}}"}, webhook: {url: "...", secret: "..."}, smtp: {}}`))
	require.False(t, findings.HasErrors(), findings)
	assert.Empty(t, config.Notifications.SMTP.Host)
	assert.True(t, config.Notifications.Webhook.Wants("alert"))
}

func TestBadNotificationSettings(t *testing.T) {
	const hook, server = `url: "{{secret.U}}", `, "host: localhost, from: a@example.com, "
	for settings, problem := range map[string]string{
		`slack: {}`: "slack has no webhook_url",
		`slack: {webhook_url: "https://example.com/x"}`:               "in clear",
		`webhook: {url: example.com, secret: "{{secret.S}}"}`:         "not an HTTP address",
		`webhook: {` + hook + `secret: ""}`:                           "no secret",
		`webhook: {` + hook + `secret: "whsec_!"}`:                    "not base64",
		`webhook: {` + hook + `secret: "{{secret.S}}", events: []}`:   "are none",
		`webhook: {` + hook + `secret: "{{secret.S}}", events: [en]}`: "cannot be",
		`smtp: {port: 25}`:                          "no host",
		`smtp: {host: localhost}`:                   "no from",
		`smtp: {host: "localhost:25"}`:              "more than a name",
		`smtp: {` + server + `username: me}`:        "only one of",
		`smtp: {` + server + `port: 465}`:           "first byte",
		`smtp: {` + server + `tls: ssl}`:            "cannot be",
		`from: nobody`:                              "not an email address",
		`base_url: "https://example.com/?a=b"`:      "has a query",
		`alerts: {channels: [pager]}`:               "cannot be",
		`alerts: {channels: [slack]}`:               "not set up",
		`alerts: {channels: [email]}`:               "no recipients",
		`alerts: {recipients: ["A <a@b.example>"]}`: "not an email address",
	} {
		_, findings := workspace.Parse("agentforge.yaml", []byte("notifications: {"+settings+"}"))
		if assert.Len(t, findings, 1, settings) {
			assert.Contains(t, jsonvalue.Text(findings), problem, settings)
		}
	}
}

func TestValidAddress(t *testing.T) {
	assert.True(t, workspace.ValidAddress("first.last+tag@example.com"))
	for _, text := range []string{"", "lead", "<a@example.com>", "a@example.com, b@example.com", " a@example.com", "a@example.com\r\nBcc: b@example.com"} {
		assert.False(t, workspace.ValidAddress(text), text)
	}
}
