package secret_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/secret"
)

func TestRedactsASecretHoweverItIsEchoed(t *testing.T) {
	t.Setenv("TOKEN", "abc/def+ghi&é99")
	t.Setenv("SHORT", "test")
	set, err := secret.Load(t.Context(), secret.Environment{}, "default", []string{"TOKEN", "SHORT"})
	require.NoError(t, err)
	for text, want := range map[string]string{
		"a test of abc/def+ghi&é99":          "a test of [redacted:TOKEN]",
		`said {"t":"abc\/def+ghi\u0026é99"}`: `said {"t":"[redacted:TOKEN]"}`,
		`{"t": "abc/def\u002Bghi&\u00e999"}`: `{"t":"[redacted:TOKEN]"}`,
		"?t=abc%2Fdef%2Bghi%26%C3%A999":      "?t=[redacted:TOKEN]",
		`{"other": "\u00e9"}`:                `{"other": "\u00e9"}`,
	} {
		require.Equal(t, want, set.Redact(text))
	}
}
