package nodes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
)

func readConcurrency(text string) (rules Concurrency, _ finding.List) {
	report := finding.NewReport()
	document.Decoder{Report: report}.Decode("the workflow", document.Parse("flow.yaml", []byte(text), report), &rules)
	rules.CheckConcurrency(Check{Report: report})
	return rules, report.List()
}

func TestAKeyIsFoundByItsPath(t *testing.T) {
	input, err := jsonvalue.Decode([]byte(`{"id": 42.0, "big": 9007199254740993, "text": "4.0", "none": null, "empty": "",
		"input": {"id": "inner"}, "context": {"id": "field"}, "orders": [{"id": {"b": 1, "a": 2}}]}`))
	require.NoError(t, err)
	const missing = "missing"
	for path, want := range map[string]string{
		"id": "42", "input.id": "42", "big": "9007199254740993", "text": "4.0", "empty": "", "input.input.id": "inner",
		"context.id": "given", "input.context.id": "field", "orders.0.id": `{"a":2,"b":1}`,
		"none": missing, "id.deeper": missing, "orders.1.id": missing, "orders.-1.id": missing, "context.other": missing,
	} {
		rules, findings := readConcurrency("concurrency: {key: " + path + "}")
		require.Empty(t, findings)
		got, found := rules.Exclusion.Key.Find(input, map[string]any{"id": "given"})
		if !found {
			got = missing
		}
		require.Equal(t, want, got, path)
	}
	_, found := KeyPath{}.Find(input, nil)
	require.False(t, found)
}

func TestRulesThatCannotWorkAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"concurrency: {key: input}":                  "name a field",
		"concurrency: {key: a..b}":                   "write a dotted path",
		"concurrency: {key: ''}":                     "write a dotted path",
		"concurrency: {key: '{{input.id}}'}":         "write a dotted path",
		"concurrency: {key: a, on_conflict: cancel}": "use one of: queue, drop",
		"concurrency: {on_conflict: drop}":           "has on_conflict but no key",
		"concurrency: {release_on_wait: true}":       "has nothing to release",
		"max_concurrent_runs: 0":                     "use a number from 1",
	} {
		_, findings := readConcurrency(text)
		require.Len(t, findings, 1, text)
		require.Contains(t, findings[0].Message, want)
		require.Equal(t, 1, findings[0].Line)
	}
}
