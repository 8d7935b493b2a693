package prompt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReadFindsTheDefinition(t *testing.T) {
	const inner = "nodes:\n  a: |\n    ```json\n    {}\n    ```\n"
	for text, want := range map[string]Reply{
		"Here.\r\n```yaml\r\nnodes: {}\r\n```\r\nRun:\n```sh\nagentforge activate x\n```": {"Here.\nRun:", "nodes: {}\n"},
		"```\n" + inner + "```\n```json\n{\"input\": 1}\n```":                             {"", inner},
		"Here.\nname: x\nnodes: {}":                                                       {"Here.", "name: x\nnodes: {}\n"},
		"<think>```yaml\nnodes: 1\n```</think>Which queue?":                               {"Which queue?", ""},
		"```yaml\nname: [\n":                                                              {"", "name: [\n"},
	} {
		require.Equal(t, want, Read(text), text)
	}
}

func TestScrubTakesOutWhatANameGivesAway(t *testing.T) {
	for _, text := range []string{
		"```yaml\nnodes: {a: {password: swordfish}}\n```", "```yaml\nnodes: {a: [\n  password: swordfish\n```", "nodes:\n  api_key: |\n    swordfish\n",
		"```yaml\nnodes: {password: \"s\\u0077ordfish\"}\n```", "The password is swordfish9.", "Use the API key: `swordfish`.",
	} {
		require.NotContains(t, Scrub(text), "ordfish")
	}
	for _, text := range []string{Format, "Reset the password: send a link. The password is expired.", "```yaml\nnodes:\n  prompt: |\n    Password: never ask\n```"} {
		require.Equal(t, text, Scrub(text))
	}
}

func TestARequestForASecretIsRecognised(t *testing.T) {
	require.True(t, AsksForSecret("Please paste your Slack API key."))
	require.True(t, AsksForSecret("What is the database password?"))
	require.False(t, AsksForSecret("Which channel should I post to? It uses few tokens."))
	require.False(t, AsksForSecret("It will send a password reset link."))
}

func TestEveryToolIsNamedAndTheWantedOnesAreDescribed(t *testing.T) {
	var catalogue Catalogue
	for i := range 500 {
		catalogue.Tools = append(catalogue.Tools, Tool{Entry{fmt.Sprint("big.t", i), strings.Repeat("x", 300)}, "big:read", nil})
	}
	catalogue.Tools = append(catalogue.Tools, Tool{Entry{"shop.refund", "Pays\nback."}, "shop:write", []byte(`{"type": "object"}`)})
	system := catalogue.System("Refund an order")
	require.Contains(t, system, `- shop.refund (shop:write, writes): Pays back. Arguments: {"type":"object"}`)
	require.Contains(t, system, "- big.t499 (big:read, reads)\n")
}
