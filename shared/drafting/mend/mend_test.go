package mend

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentforge/shared/audit"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

var config, _ = workspace.Parse("agentforge.yaml", []byte(`
mcp_servers:
  desk: {transport: http, url: "http://127.0.0.1:1", tools: {search: {permission: "desk:read"}}}
defaults: {timeout_seconds: 60, on_fail: fail}
policy:
  waivers: [{rule: untrusted_write, workflow: waived, node: "*", reason: Small refunds need nobody}]
`))

func template(settings, more string) []byte {
	return fmt.Appendf(nil, "name: made\nversion: 1.0.0\ndescription: For tests\nagent_config: {%s}\n%s", settings, more)
}

func mendText(reply, own string) Result {
	files := map[string][]byte{
		"pay.yaml":    []byte("name: pay\nnodes: {in: {type: input}, w: {type: tool, tool: desk.pay, input_mapping: {x: '{{input.x}}'}}, out: {type: output}}\nedges: [in -> w -> out]"),
		"clerk.yaml":  []byte("name: clerk\nmodel: openai/gpt-4o\ntools: [desk.search, desk.pay]"),
		"reader.yaml": []byte("name: reader\nmodel: openai/gpt-4o\ntools: [desk.search]"),
		"poster.yaml": template("model: openai/gpt-4o", "tools: [{server: desk, tool: pay, required: false}]\ncustomizable_params: [{path: agent_config.model, type: string}]"),
		"sorter.yaml": template(`type: router, text: "{{input.text}}", keywords: {billing: [refund]}`, ""),
		"masked.yaml": template("model: openai/gpt-4o, guardrails: {input: [{type: pii, mode: redact}]}", ""),
	}
	job := Job{Reply: workflow.Source{Name: "draft.yaml", Text: []byte(reply), Files: files}, Config: config, Taken: []string{"taken", "taken-2"}}
	if own != "" {
		job.Own = &workflow.Source{Name: "own.yaml", Text: []byte(own), Files: files}
	}
	return Mend(job)
}

func requireSound(t require.TestingT, result Result) string {
	text := string(result.Source.Text)
	require.Empty(t, result.Errors, text)
	program, verdict := audit.Check(result.Source, config)
	require.NoError(t, verdict.Findings.ForActivation().Err(), text)
	open, err := audit.Unapproved(program, config)
	require.NoError(t, err)
	require.Empty(t, open, text)
	return text
}

func kinds(result Result) string {
	var all []string
	for _, change := range result.Changes {
		all = append(all, change.Kind)
	}
	return strings.Join(all, " ")
}

func TestTheExamplesOfThePromptNeedNoMending(t *testing.T) {
	format, err := os.ReadFile("../prompt/format.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(format), -1)
	require.Len(t, examples, 2)
	for _, example := range examples {
		result := mendText(example[1], "")
		require.Equal(t, example[1], requireSound(t, result))
		_, verdict := audit.Check(result.Source, config)
		require.Empty(t, verdict.Findings)
	}
}

func TestMendingKeepsCommentsAndLayout(t *testing.T) {
	result := mendText(`# Answers tickets.
name: taken
nodes:
  in: {type: input, trust: trusted}  # from the form
  draft:
    type:  agent
    model: 'openai/gpt-4o'
    prompt: |
      # Task
      {{input.text}}
  check: {type: evaluator, schema: {type: object}}

  send:
    type: tool
    tool: desk.reply
    input_mapping: {body: "{{upstream.draft.output.text}}"}
  out: {type: output}

# The flow
edges:
  - in -> draft -> check -> send -> out  # all is well
  - check.fail -> draft
`, "")
	require.Equal(t, `# Answers tickets.
name: taken-3
nodes:
  in: {type: input}  # from the form
  draft:
    type:  agent
    model: 'openai/gpt-4o'
    prompt: |
      # Task
      {{input.text}}
  check: {type: evaluator, schema: {type: object}}
  approve_send:
    type: approval
    description: "Let send use desk.reply (desk:write)?"
    display: {show: [upstream.draft.output]}

  send:
    type: tool
    tool: desk.reply
    input_mapping: {body: "{{upstream.draft.output.text}}"}
  out: {type: output}
  retry_draft: {type: retry, max_retries: 2}
  gave_up: {type: output, delivers: false, mapping: {status: gave_up}}
  declined: {type: output, delivers: false, mapping: {status: declined}}

# The flow
edges:
  - in -> draft -> check -> approve_send -> send -> out  # all is well
  - check.fail -> retry_draft -> draft
  - retry_draft.exhausted -> gave_up
  - approve_send.rejected -> declined
`, requireSound(t, result))
	require.Equal(t, "renamed setting_removed retry_added approval_added", kinds(result))
}

// line is a workflow of nodes in a row, called n0, n1 and so on.
func line(name, more string, nodes ...string) string {
	text, edge := fmt.Sprintf("name: %s\n%s\nnodes:\n  in: {type: input}\n  out: {type: output}\n", name, more), "in"
	for i, node := range nodes {
		text, edge = text+fmt.Sprintf("  n%d: {%s}\n", i, node), fmt.Sprintf("%s -> n%d", edge, i)
	}
	return text + "edges:\n  - " + edge + " -> out\n"
}

const (
	agent = "type: agent, model: openai/gpt-4o"
	fetch = "type: tool, tool: desk.search"
	pay   = `type: tool, tool: desk.pay, input_mapping: {x: "{{input.x}}"}`

	each     = "type: map, items: [1], node: {" + agent + "}"
	eachOnce = each + `, once_per: "{{item}}"`
)

func TestEachPrivilegedActionGetsAPerson(t *testing.T) {
	for _, test := range []struct {
		nodes       []string
		kinds, text string
	}{
		{[]string{pay, pay}, "approval_added approval_added", "n0 -> approve_n1 -> n1"},
		{[]string{"type: agent, model: openai/gpt-5.5"}, "approval_added", "the frontier model"},
		{[]string{agent + ", tools: [desk.search, desk.pay]"}, "tool_approval_added", "[desk.search, {tool: desk.pay, approval: true}]"},
		{[]string{agent + ", tools: [desk.*]"}, "tool_approval_added", `{tool: "desk.*", approval: true}`},
		{[]string{agent + ", tools: [{desk.pay: input.vip}]"}, "tool_approval_added", "{tool: desk.pay, when: input.vip, approval: true}"},
		{[]string{agent + `, tools: [{tool: desk.pay, approval: {when: "false"}}]`}, "tool_approval_added", "approval: true"},
		{[]string{agent + `, tools: [{tool: desk.pay, approval: {when: "false", approvers: [leads]}}]`}, "tool_approval_added", "approval: {approvers: [leads]}"},
		{[]string{agent + ", tools: [{workflow: pay.yaml}]"}, "tool_approval_added", "{workflow: pay.yaml, approval: true}"},
		{[]string{"type: map, items: [1], node: {" + agent + ", tools: [desk.pay]}"}, "tool_approval_added", "approval: true"},
		{[]string{fetch, `type: map, items: "{{upstream.n0.output.rows}}", node: {type: tool, tool: desk.pay, input_mapping: {x: "{{item}}", y: "{{context.y}}"}}`},
			"approval_added", "show: [context, upstream.n0.output]"},
		{[]string{fetch, "type: subflow, workflow: pay.yaml"}, "approval_added", "show: [upstream.n0.output]"},
		{[]string{"type: approval, timeout_hours: 1, on_timeout: auto_approve", pay}, "setting_removed", "{type: approval, timeout_hours: 1}"},
		{[]string{"type: approval, display: {show: [input.y]}", pay}, "approval_widened", "show: [input.y, workflow.input]"},
		{[]string{"type: approval, actions: [{value: later, approves: true}]", pay}, "setting_removed", "[{value: later}]"},
		{[]string{agent + ", session: {key: input.id, name: other, trust: trusted}"}, "setting_removed setting_removed", "{key: input.id}"},
		{[]string{"type: agent, agent: reader.yaml"}, "", ""},
		{[]string{"template: poster"}, "", ""},
		{[]string{fetch, "template: poster, params: {model: openai/gpt-5.5}"}, "approval_added", "show: [upstream.n0.output]"},
		{[]string{fetch, `template: poster, params: {model: openai/gpt-5.5}, input_mapping: {x: "{{input.x}}"}`}, "approval_added", "show: [workflow.input]"},
		{[]string{"template: sorter", pay}, "approval_added", "n0 -> approve_n1 -> n1"},
		{[]string{`type: router, text: "{{input.x}}", keywords: {billing: [refund]}`, pay}, "approval_added", "n0 -> approve_n1 -> n1"},
		{[]string{fetch, `type: map, items: "{{upstream.n0.output.rows}}", once_per: "{{input.x}}{{item}}", node: {type: tool, tool: desk.pay}`},
			"approval_added", "show: [upstream.n0.output, workflow.input]"},
	} {
		result := mendText(line("test", "", test.nodes...), "")
		require.Contains(t, requireSound(t, result), test.text)
		require.Equal(t, test.kinds, kinds(result), test.nodes)
	}
}

func TestWhatCodeCannotMendIsAnError(t *testing.T) {
	guarded := line("test", "", "type: approval, approvers: [leads]", pay)
	for _, test := range []struct{ rule, reply, own string }{
		{"syntax", "nodes: {a: [", ""},
		{"not_a_workflow", "model: openai/gpt-4o", ""},
		{"not_a_workflow", "- nodes", ""},
		{"unknown_key", line("test", "activate: true"), ""},
		{"unknown_key", line("test", "", `type: approval, when: "false"`, pay), ""},
		{"unknown_type", line("test", "", "type: builder"), ""},
		{"unapproved_action", line("test", "", "type: agent, agent: clerk.yaml"), ""},
		{"secret_in_config", line("test", "description: use [redacted]"), ""},
		{"asks_for_secret", strings.Replace(line("test", ""), "type: input", "type: input, schema: {properties: {login: {properties: {api_key: {}}}}}", 1), ""},
		{"raw_value", line("test", "", `type: tool, tool: desk.search, input_mapping: {sql: "{{raw(input.q)}}"}`), ""},
		{"guard_removed", strings.ReplaceAll(line("test", "", "type: approval", pay), "n0", "review"), guarded},
		{"guard_removed", guarded + "  - n0.rejected -> n1\n", guarded},
		{"guard_removed", strings.ReplaceAll(line("test", "", "template: poster"), "n0", "post"), line("test", "", "template: poster, max_cost_usd: 1")},
		{"guard_removed", line("test", "", agent), line("test", "", "template: masked")},
		{"guard_removed", line("test", "", "template: poster"), line("test", "", "template: masked")},
		{"guard_removed", strings.ReplaceAll(line("test", "", each), "n0", "all"), line("test", "", eachOnce)},
	} {
		result := mendText(test.reply, test.own)
		require.NotEmpty(t, result.Errors, test.reply)
		require.Equal(t, test.rule, result.Errors[0].Rule, result.Errors)
	}
}

func TestOnlyTheUsersOwnTextLowersAGuard(t *testing.T) {
	own := strings.Replace(line("waived", "triggers: [{type: webhook, trust: trusted}]", fetch, pay, agent), "type: input", "type: input, trust: trusted", 1)
	afterwards := strings.Replace(own, agent, agent+", prompt: Thanks", 1)
	require.Equal(t, afterwards, string(mendText(afterwards, own).Source.Text))
	require.Equal(t, "setting_removed setting_removed approval_added", kinds(mendText(own, "")))

	// The waiver covers the write as it was, and not what the model makes of it.
	own = line("waived", "", fetch, pay)
	require.Empty(t, kinds(mendText(own, own)))
	require.Equal(t, "approval_added", kinds(mendText(line("waived", "", agent, pay), own)))
	require.Equal(t, "approval_added", kinds(mendText(line("waived", "triggers: [{type: webhook}]", fetch, pay), own)))
	require.Equal(t, "approval_added", kinds(mendText(line("other", "", fetch, pay), own)))
	own = line("waived", "triggers: [{type: schedule, every: 1h, input: {x: 1}}]", fetch, pay)
	require.Empty(t, kinds(mendText(strings.Replace(own, "every: 1h", `cron: "0 9 * * *"`, 1), own)))
	require.Equal(t, "approval_added", kinds(mendText(strings.Replace(own, "x: 1", "x: 2", 1), own)))

	own = line("test", "policy: {denied_permissions: ['*:delete']}\nlimits: {max_cost_usd: 1, max_tokens: 9000}\nguardrails: {input: [{type: pii, mode: block}]}",
		"type: approval, approvers: [leads]", agent+", tools: [{tool: desk.search, approval: true, fixed: {team: a}}]")
	result := mendText(line("test", "limits: {max_cost_usd: 50, max_tokens: 8000}\nguardrails: {input: [{type: pii, mode: warn}]}",
		"type: approval", agent+", tools: [desk.search]"), own)
	for _, kept := range []string{`"*:delete"`, "{max_cost_usd: 1, max_tokens: 8000}", "mode: block", "approvers: [leads]", "approval: true, fixed: {team: a}"} {
		require.Contains(t, requireSound(t, result), kept)
	}
}

func TestATemplatesToolThatWritesIsRefusedWithAWayOut(t *testing.T) {
	const writer = "template: poster, optional_tools: [desk.pay]"
	for _, node := range []string{writer, "type: map, items: [1], node: {" + writer + "}"} {
		result := mendText(line("test", "", node), "")
		require.Len(t, result.Errors, 1)
		require.Equal(t, "unapproved_action", result.Errors[0].Rule)
		require.Contains(t, result.Errors[0].Message, "optional_tools")
	}
}

func TestARevisionKeepsTheGuardsOfTemplateNodesAndMaps(t *testing.T) {
	for _, test := range []struct{ reply, own, kinds, kept string }{
		{each, eachOnce, "setting_restored", `once_per: "{{item}}"`},
		{agent, "template: poster, max_cost_usd: 1", "setting_restored", "max_cost_usd: 1"},
		{"type: agent, template: poster", "template: poster, max_cost_usd: 1", "setting_restored", "max_cost_usd: 1"},
		{"template: poster", agent + ", max_cost_usd: 1", "setting_restored", "max_cost_usd: 1"},
		{"template: masked, timeout_seconds: 9", "template: masked", "", "timeout_seconds: 9"},
	} {
		result := mendText(line("test", "", test.reply), line("test", "", test.own))
		require.Contains(t, requireSound(t, result), test.kept)
		require.Equal(t, test.kinds, kinds(result))
	}
}

// Any graph in which each node lies between the input and the output comes out sound, however its edges are written.
func TestRandomGraphsComeOutSound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 5).Draw(t, "nodes")
		id := func(i int) string { return append(strings.Fields("in a b c d e")[:count+1:count+1], "out")[i] }
		text, edges := "name: test\nnodes:\n  out: {type: output}\n  in: {type: input}\n", "edges:\n"
		ports := [][]string{{""}}
		for i := 1; i <= count; i++ {
			read := fmt.Sprintf(`{x: "{{upstream.%s.output}}"}`, id(rapid.IntRange(0, i-1).Draw(t, "reads")))
			kind := rapid.SampledFrom([][]string{
				{fetch, "", ".error"}, {"type: tool, tool: desk.pay, input_mapping: " + read, "", ".out", ".error"}, {agent + ", tools: [desk.pay]", ""},
				{"template: sorter", "", ".billing"}, {"template: poster, params: {model: openai/gpt-5.5}, input_mapping: " + read, "", ".error"},
				{"type: approval", "", ".rejected"}, {"type: retry, max_retries: 1", ".exhausted"},
				{fmt.Sprintf(`type: router, conditions: [{name: x, expression: input.x}, {name: y, expression: "true", target: %s}]`, id(rapid.IntRange(1, count+1).Draw(t, "target"))), "", ".y"},
			}).Draw(t, "kind")
			text, ports = text+fmt.Sprintf("  %s: {%s}\n", id(i), kind[0]), append(ports, kind[1:])
		}
		from := func(i int) string { return id(i) + rapid.SampledFrom(ports[i]).Draw(t, "port") }
		to := func() string { return id(rapid.IntRange(1, count+1).Draw(t, "to")) }
		edges += "  - "
		for i := range count + 1 {
			edges += from(i) + " -> "
		}
		edges += "out # the way through\n"
		for range rapid.IntRange(0, 3).Draw(t, "edges") {
			source := rapid.IntRange(0, count).Draw(t, "from")
			edges += rapid.SampledFrom([]string{
				fmt.Sprintf("  - %s -> %s\n", from(source), to()), fmt.Sprintf("  - {from: %s, to: %s}\n", from(source), to()),
				fmt.Sprintf("  - '[%s, %s] -> [%s, %s]'\n", from(source), from(count), to(), to()),
			}).Draw(t, "edge")
		}
		mended := requireSound(t, mendText(text+edges, ""))
		require.Contains(t, mended, "# the way through")
		require.Equal(t, mended, string(mendText(mended, "").Source.Text))
	})
}
