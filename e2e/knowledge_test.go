package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const refundPolicy = "# Billing\n\nInvoices go out monthly.\n\n## Refunds\n\nWe refund within 14 days.\n"

const helpDesk = `
nodes:
  in: {type: input}
  desk: {type: agent, model: openai/gpt-4o, system_prompt: desk, tools: [knowledge.faq], on_fail: fail}
  out: {type: output}
edges: [in -> desk -> out]
`

func TestAnAgentSearchesADatasetAndSeesItsSources(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	_, key := planted()
	s.push(named(helpDesk))
	require.Contains(t, s.post("/workflows/test/versions/1/activate", nil).problem(t, 422, "invalid_definition"), "unknown_dataset")

	add := func(name, text string, status int) {
		s.post("/datasets/faq/documents", object{"name": name, "text": text}).into(t, status, &object{})
	}
	add("early.md", "There is no dataset yet.", http.StatusNotFound)
	s.send(http.MethodPut, "/datasets/faq", object{"description": "Our billing rules."}).into(t, http.StatusCreated, &object{})
	add("policies/billing.md", "We never refund.", http.StatusCreated)
	add("policies/billing.md", refundPolicy, http.StatusOK)
	add("setup.md", "Sign in with "+key, http.StatusCreated)
	add("scan.pdf", "%PDF-1.7", http.StatusUnprocessableEntity)
	s.post("/workflows/test/versions/1/activate", nil).into(t, http.StatusOK, &object{})

	s.models.says("desk", calling("knowledge__faq", `{"query": "How are orders refunded?"}`), turn{text: "Within 14 days."})
	s.run(helpDesk, object{}).completedWith(t, `{"text": "Within 14 days."}`)
	require.Contains(t, s.models.calls("desk")[0].raw, "Our billing rules.")
	require.Regexp(t, `^{"results":\[{"source":"policies/billing.md","section":"Billing > Refunds","line":5,"text":"## Refunds\\n\\nWe refund within 14 days.","score":[\d.]+}\]}$`,
		s.models.calls("desk")[1].last())

	search := oneTool(`tool: knowledge.faq, on_fail: fail, input_mapping: {query: "{{input.q}}", limit: 1}, output_mapping: "{{result.results.map(r, r.text)}}"`)
	s.run(search, object{"q": "sign in"}).completedWith(t, `["Sign in with [redacted]"]`)
	s.requireNowhere("", key)
	s.send(http.MethodDelete, "/datasets/faq/documents?name=policies/billing.md", nil).into(t, http.StatusOK, &object{})
	s.run(search, object{"q": "refund"}).completedWith(t, `[]`)

	s.post("/datasets/faq/search", object{"query": "sign"}, "Authorization", "Bearer "+s.strangerKey).problem(t, 404, "not_found")
	s.send(http.MethodDelete, "/datasets/faq", nil).into(t, http.StatusOK, &object{})
	s.run(search, object{"q": "sign in"}).failedWith(t, "call", "tool_not_found", "faq")
}

func TestADatasetFollowsItsFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("agentforge.yaml", "knowledge: {faq: {folder: help}}")
	p.write("help/policies/billing.md", refundPolicy)
	p.write("help/.env", "refund")
	p.write("help/logo.png", "\x89PNG\r\n\x1a\n\x00")
	p.write("flow.yaml", named(oneTool(`tool: knowledge.faq, on_fail: fail, input_mapping: {query: refunds}, output_mapping: "{{result.results.map(r, r.source)}}"`)))
	require.Equal(t, "flow.yaml is valid\n", p.exec(0, "validate", "flow.yaml").stdout.String())
	p.run(0, "run", "flow.yaml").completedWith(t, `["policies/billing.md"]`)
	require.Equal(t, "No changes.\n", p.exec(0, "datasets", "sync").stdout.String())

	p.write("extra.txt", "Refunds take a week to show.")
	p.exec(0, "datasets", "add", "faq", "extra.txt")
	require.NoError(t, os.Remove(filepath.Join(p.dir, "help/policies/billing.md")))
	p.write("help/hours.md", "We are open on weekdays.")
	const changes = "removed knowledge.faq/policies/billing.md\nadded   knowledge.faq/hours.md\n"
	require.Contains(t, p.exec(0, "apply", "--dry-run").stdout.String(), changes)
	require.Contains(t, p.exec(0, "apply").stdout.String(), changes)
	require.Regexp(t, `^extra.txt:1 \([\d.]+\)\n  Refunds take a week to show.\n$`, p.exec(0, "datasets", "search", "faq", "refund").stdout.String())

	require.Contains(t, p.exec(2, "datasets", "search", "faq", "").stderr.String(), "the query is empty")
	require.Contains(t, p.exec(2, "datasets", "search", "faq", "refund", "--limit", "21").stderr.String(), "--limit is from 1 to 20")
	require.Contains(t, p.exec(1, "datasets", "documents", "fag").stderr.String(), `did you mean "faq"?`)
	p.exec(0, "datasets", "remove", "faq", "extra.txt")
	require.Regexp(t, `faq +1 +24`, p.exec(0, "datasets", "list").stdout.String())
	require.Equal(t, "faq is deleted, with 1 document\n", p.exec(0, "datasets", "delete", "faq").stdout.String())
}
