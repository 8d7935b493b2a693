package notify

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
)

func TestTheWebhooksBody(t *testing.T) {
	header, body := posted(t, func(url string) error { return Webhook{url, "s"}.Send(t.Context(), approval()) })
	assert.JSONEq(t, `{
		"id": "n1", "event": "waiting", "timestamp": "2030-01-02T03:04:05Z", "workspace": "team", "workflow": "refund",
		"run_id": "r1", "status": "waiting", "node": "review", "wait_id": "w1", "reason": "approval", "message": "Send it?",
		"show": {"To": "Zoë", "Amount": 9007199254740993}, "truncated": false,
		"actions": [{"value": "approve", "label": "Approve", "needs_form": false}, {"value": "reject", "label": "Reject", "needs_form": true}],
		"cost_usd": 0.25, "deadline": "2030-01-02T04:04:05Z", "escalated": false, "scripted": false, "approvers": [], "approval_url": "https://example.com/approve/token"
	}`, string(body))
	seconds, err := strconv.ParseInt(header.Get("webhook-timestamp"), 10, 64)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), time.Unix(seconds, 0), time.Minute)
	want, err := Webhook{Secret: "s"}.sign(header.Get("webhook-id"), time.Unix(seconds, 0), body)
	require.NoError(t, err)
	assert.Equal(t, want.Get("webhook-signature"), header.Get("webhook-signature"))
}

// The expected values come from Python's hmac module.
func TestWebhookSignatures(t *testing.T) {
	for secret, want := range map[string]string{
		"plain secret":                           "v1,ew52PoXEuI372VaAds49AKW+Xc/YYyVi8PGQR1hf3FY=",
		"whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3": "v1,jQHo5XvJVVm/E+4pOZO2Ilb+WO5gdudy4q1BelVCamc=",
	} {
		header, err := Webhook{Secret: secret}.sign("n1", time.Unix(1700000000, 0), []byte(`{"a":1}`))
		require.NoError(t, err)
		assert.Equal(t, want, header.Get("webhook-signature"))
	}
	for _, secret := range []string{"", "whsec_", "whsec_!"} {
		_, err := Webhook{Secret: secret}.sign("n1", time.Now(), nil)
		assert.True(t, fault.Is(err, "notification_rejected"), secret)
	}
}

func TestAWebhookCarriesTextAsDataAndLeavesOutWhatIsTooLarge(t *testing.T) {
	m := hostileApproval()
	m.Shown = encode(map[string]string{"big": strings.Repeat("x", 1<<20)})
	_, body := posted(t, func(url string) error { return Webhook{url, "s"}.Send(t.Context(), m) })
	var got map[string]any
	require.NoError(t, jsonvalue.DecodeInto(body, &got))
	assert.Subset(t, got, map[string]any{"message": hostile, "show": nil, "truncated": true})
}
