package inspect_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/guardrail/inspect"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
)

func apply(t *testing.T, list, input string) (string, inspect.Verdicts) {
	var rails nodes.Guardrails
	report := finding.NewReport()
	document.Decoder{Report: report}.Decode("input", document.Parse("rails", []byte(list), report), &rails.Input)
	require.Empty(t, report.List())
	value, err := jsonvalue.Decode([]byte(input))
	require.NoError(t, err)
	left, verdicts := inspect.Apply(rails, nodes.WayIn, inspect.Subject{"input": value}, nil)
	return jsonvalue.Text(left["input"]), verdicts
}

func TestRedactsStringsNumbersAndKeys(t *testing.T) {
	left, verdicts := apply(t, "[{type: pii, mode: redact, except: [input.people.mail]}]", `{
		"card": 4111111111111111, "big": 12345678901234567890, "phones": [4155550132], "mail": "a@example.com",
		"people": [{"mail": "b@example.com"}], "by": {"c@example.com": 1, "d@example.com": 2}}`)
	require.Equal(t, `{"big":12345678901234567890,"by":{"[redacted:email]":1,"[redacted:email] 2":2},"card":"[redacted:credit_card]",`+
		`"mail":"[redacted:email]","people":[{"mail":"b@example.com"}],"phones":["[redacted:phone]"]}`, left)
	require.Equal(t, map[string]int{"credit_card": 1, "email": 3, "phone": 1}, verdicts[0].Found)
}

func TestEachSeesWhatTheLastHasLeftUntilOneBlocks(t *testing.T) {
	left, verdicts := apply(t, `[{type: regex, mode: warn, pattern: kim}, {type: moderation}, {type: pii, mode: redact}, {type: regex, pattern: kim},
		{type: regex, name: account, pattern: 'ACC-\d+'}, {type: pii}]`, `"kim@example.com has ACC-12"`)
	var outcomes []string
	for _, verdict := range verdicts {
		outcomes = append(outcomes, verdict.Outcome)
	}
	require.Equal(t, []string{"warned", "redacted", "passed", "blocked"}, outcomes)
	require.Equal(t, "null", left)
	require.EqualError(t, verdicts.Block(), "the guardrail account blocked the input")
}
