package links_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
	"agentforge/shared/links"
)

func TestALinkEndsWithItsTimeOrItsKey(t *testing.T) {
	now, key := time.Unix(1000, 0), "first"
	signer := links.Signer{Key: func(context.Context) (string, error) { return key, nil }, Now: func() time.Time { return now }}
	link := links.Link{Workspace: "default", Run: "r", Wait: "review.1.approval", Recipient: "lead", Expires: 1001}
	token, err := signer.Sign(t.Context(), link)
	require.NoError(t, err)
	opened, err := signer.Open(t.Context(), token)
	require.NoError(t, err)
	require.Equal(t, link, opened)

	now = time.Unix(1001, 0)
	_, err = signer.Open(t.Context(), token)
	require.True(t, fault.Is(err, "expired_link"))
	key = "second"
	_, err = signer.Open(t.Context(), token)
	require.True(t, fault.Is(err, "invalid_link"))
}
