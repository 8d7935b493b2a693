package secret_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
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
		`{"t": "abc/def\u002Bghi&\u00e999"}`: `{"t": "[redacted:TOKEN]"}`,
		"?t=abc%2Fdef%2Bghi%26%C3%A999":      "?t=[redacted:TOKEN]",
		`{"other": "\u00e9"}`:                `{"other": "\u00e9"}`,
	} {
		require.Equal(t, want, set.Redact(text))
	}
}

const value, awsKey = "plain-value-with-no?shape~", "AKIA" + "IOSFODNN7EXAMPLE"

func load(t *testing.T, value string) *secret.Set {
	t.Setenv("TOKEN", value)
	set, err := secret.Load(t.Context(), secret.Environment{}, "default", []string{"TOKEN"})
	require.NoError(t, err)
	return set
}

func TestRedactsASecretInsideWhatWasEncoded(t *testing.T) {
	set := load(t, value)
	for _, text := range []string{value, "a:" + value, "ab:" + value + "\n", "abc:" + value + " and"} {
		for _, encode := range []func([]byte) string{base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString, hex.EncodeToString} {
			require.Regexp(t, `^.{0,8}\[redacted:TOKEN\].{0,8}$`, set.Redact(encode([]byte(text))))
		}
	}
}

func TestRedactsTheTellingPartsOfASecret(t *testing.T) {
	require.Equal(t, "bad password [redacted:TOKEN]", load(t, "postgres://app:opensesame@db/x").Redact("bad password opensesame"))
	require.Equal(t, "tail: [redacted:TOKEN]", load(t, "first line\nc2Vjb25kIGxpbmUgb2YgaXQ\n").Redact("tail: c2Vjb25kIGxpbmUgb2YgaXQ"))
}

func TestAFaultThatIsCutKeepsNoStartOfASecret(t *testing.T) {
	set := load(t, value)
	for padding := 1960; padding < 2000; padding++ {
		for _, echoed := range []string{value, awsKey} {
			cut := fault.New(fault.Fatal, "failed", "%s%s and more", strings.Repeat(" ", padding), echoed)
			require.NotContains(t, set.Redact(cut.Message), echoed[:secret.MinRedacted])
		}
	}
}

func TestRedactsDataByNameAndKeepsTheRestAsItWas(t *testing.T) {
	data := json.RawMessage(`{"z":9007199254740993,"password":"hunter22","next_page_token":"CiAKGjBpNDd2Nmp2","a":["x",4242424242]}`)
	set := load(t, "4242424242")
	redacted, err := set.RedactData(data)
	require.NoError(t, err)
	require.Equal(t, `{"z":9007199254740993,"password":"[redacted]","next_page_token":"CiAKGjBpNDd2Nmp2","a":["x","[redacted:TOKEN]"]}`, jsonvalue.Text(redacted))
}

func TestARedactedErrorKeepsItsCause(t *testing.T) {
	err := load(t, value).RedactError(fmt.Errorf("%s, %s: %w", value, awsKey, errors.ErrUnsupported))
	require.EqualError(t, err, "[redacted:TOKEN], [redacted]: unsupported operation")
	require.ErrorIs(t, err, errors.ErrUnsupported)
}
