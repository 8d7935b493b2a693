package fileschema

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/document"
	"agentforge/shared/fileschema/fileschematest"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/script"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

var compiled = map[string]func(string) error{}

func validate(t *testing.T, kind Kind, text string) error {
	if compiled[kind.Name] == nil {
		compiled[kind.Name] = fileschematest.Validator(t, []byte(jsonvalue.Text(kind.Schema())))
	}
	return compiled[kind.Name](text)
}

// ofContext are the rules about what a file names, which a part of a file cannot meet.
var ofContext = []string{"missing_file", "unknown_workflow", "unknown_node", "unknown_port", "unknown_mention", "unknown_param", "expression"}

var anyTemplate = workflow.SavedTemplate{Source: workflow.Source{Name: "any", Text: []byte("{name: any, version: 1.0.0, description: Any, agent_config: {}}")}}

// refusals lists the rules by which the parser refuses a file of the kind.
func refusals(kind Kind, text string) (rules []string) {
	report := finding.NewReport()
	switch root := document.Parse("file", []byte(text), report); {
	case root == nil:
	case kind.Name == Workspace.Name:
		document.Decoder{Report: report}.Fields("the file", root, &workspace.Config{})
		// Of its other checks, most want further keys than the schema can require.
		if _, all := workspace.Parse("file", []byte(text)); slices.ContainsFunc(all, func(f finding.Finding) bool { return f.Rule == "invalid_schema" }) {
			rules = append(rules, "invalid_schema")
		}
	case kind.Name == Script.Name:
		document.Decoder{Report: report}.Fields("the file", root, &script.Script{})
	case (kind.Name == Workflow.Name) != (root.Get("nodes") != nil), (kind.Name == Template.Name) != (root.Get("agent_config") != nil):
		return []string{"another_kind"}
	default:
		pinned, _ := workflow.PinTemplates(workflow.Source{Name: "file", Text: []byte(text)}, func(string) (workflow.SavedTemplate, error) { return anyTemplate, nil })
		workflow.Parse(pinned, report)
	}
	for _, f := range report.List() {
		if f.Severity == finding.Error && !slices.Contains(ofContext, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

var parsed = List{Workflow, Agent, Template, Workspace, Script}

// fitsAsParsed holds a text against the schema of each kind whose parser takes it, and reports whether any does.
func fitsAsParsed(t *testing.T, name, text string) (taken bool) {
	for _, kind := range parsed {
		if refusals(kind, text) == nil {
			taken = true
			assert.NoError(t, validate(t, kind, text), "%s as %s", name, kind.Name)
		}
	}
	return taken
}

func TestTheExamplesAndValidFixturesFit(t *testing.T) {
	for _, file := range glob(t, "examples/*/*.yaml", "shared/*/testdata/agentforge.yaml", "shared/validate/testdata/ok/*.yaml") {
		if !strings.HasSuffix(file, ".test.yaml") {
			assert.True(t, fitsAsParsed(t, file, read(t, file)), "%s is of no kind", file)
		}
		if filepath.Base(file) == workspace.FileName {
			assert.NoError(t, validate(t, Environment, read(t, file)), file)
		}
	}
}

func TestTheBuiltInTemplatesFit(t *testing.T) {
	for _, file := range glob(t, "shared/templates/builtin/*/*.yaml") {
		if filepath.Base(file) == workflow.TemplateFile {
			assert.NoError(t, validate(t, Template, read(t, file)), file)
		} else if !strings.HasSuffix(file, ".test.yaml") {
			assert.True(t, fitsAsParsed(t, file, read(t, file)), "%s is of no kind", file)
		}
	}
}

func TestTheYAMLInTheDocsFits(t *testing.T) {
	// Most blocks are a part of a file: each of these is tried before it, with the indent that it then needs.
	around := []struct{ before, indent string }{
		{"", ""},
		{"name: a\n", ""},
		{"name: a\nnodes: {}\n", ""},
		{"name: a\nnodes:\n", "  "},
		{"name: a\nnodes:\n a:\n  type: agent\n", "  "},
		{"name: a\nnodes:\n a:\n  type: transform\n", "  "},
		{"mcp_servers:\n a:\n", "  "},
	}
	for _, page := range glob(t, "README.md", "docs/*.md") {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
			taken := regexp.MustCompile(`(?m)^cases:`).MatchString(block[1])
			for _, each := range around {
				taken = taken || fitsAsParsed(t, page, each.before+each.indent+strings.ReplaceAll(block[1], "\n", "\n"+each.indent))
			}
			assert.True(t, taken, "%s: no parser takes this, or add what goes around it here:\n%s", page, block[1])
		}
	}
}

func TestCommonMistakesAreRefusedWhereTheyAre(t *testing.T) {
	node := func(settings string) string { return "{name: a, nodes: {n: {" + settings + "}}}" }
	for _, c := range []struct {
		kind       Kind
		text, says string
	}{
		{Workflow, "{nodes: {}}", "missing property 'name'"},
		{Workflow, "{name: a b, nodes: {}}", "at '/name'"},
		{Workflow, "{name: a, nodes: []}", "at '/nodes': got array"},
		{Workflow, "{name: a, nodes: {my-node: {type: input}}}", "my-node"},
		{Workflow, "{name: a, nodes: {}, edges: [a => b]}", "at '/edges/0'"},
		{Workflow, "{name: a, nodes: {}, edges: [{from: a}]}", "missing property 'to'"},
		{Workflow, "{name: a, nodes: {}, triggers: [{type: webhook, cron: x}]}", "'cron' not allowed"},
		{Workflow, "{name: a, nodes: {}, guardrails: {input: [{type: regex}]}}", "missing property 'pattern'"},
		{Workflow, "{name: a, nodes: {}, guardrails: {input: [{type: pii, entities: [names]}]}}", "entities/0"},
		{Workflow, node("prompt: x"), "missing property 'type'"},
		{Workflow, node("type: agnt"), "at '/nodes/n/type': value must be one of"},
		{Workflow, node("type: agent, promt: x"), "'promt' not allowed"},
		{Workflow, node("type: agent, agent: helper, model: a/b"), "at '/nodes/n/model'"},
		{Workflow, node("type: agent, tools: [{tool: a.b, wen: x}]"), "'wen' not allowed"},
		{Workflow, node("type: agent, timeout_seconds: 900"), "maximum"},
		{Workflow, node("type: hitl, prompt: x"), "'prompt' not allowed"},
		{Workflow, node("type: action"), "missing property 'tool'"},
		{Workflow, node("type: retry, max_retries: null"), "at '/nodes/n/max_retries'"},
		{Workflow, node("type: map, items: [], node: {type: tool, tool: a.b, on_fail: skip}"), "at '/nodes/n/node/on_fail'"},
		{Workflow, node("template: translator, param: {}"), "'param' not allowed"},
		{Template, "{name: a, version: 1.0.0, description: A, agent_config: {promt: x}}", "'promt' not allowed"},
		{Template, "{name: a, version: '1', description: A, agent_config: {}}", "at '/version'"},
		{Agent, "{name: a, tool_name: a.b}", "'tool_name' not allowed"},
		{Agent, "{name: a, type: tool}", "missing property 'tool_name'"},
		{Agent, "{name: a, type: sequential, agents: [b], model: a/b}", "'model' not allowed"},
		{Workspace, "{http_apis: {erp: {tools: {}}}}", "missing property 'base_url'"},
		{Workspace, "{mcp_servers: {crm: {transport: grpc}}}", "value must be one of"},
		{Environment, "{http_apis: {erp: {base: x}}}", "'base' not allowed"},
		{Script, "{models: {a: {text: x}}}", "at '/models/a': got object"},
	} {
		assert.ErrorContains(t, validate(t, c.kind, c.text), c.says, c.text)
		if c.kind.Name != Environment.Name {
			assert.NotEmpty(t, refusals(c.kind, c.text), c.text)
		}
	}
}

func TestAnEnvironmentMayLeaveOutAndRemoveAnything(t *testing.T) {
	const overlay = "{http_apis: {erp: {tools: {pay: {trust: trusted}, old: null}, headers: {X-Test: null}}}, budgets: {workspace: {monthly_usd: null}}}"
	require.Error(t, validate(t, Workspace, overlay))
	require.NoError(t, validate(t, Environment, overlay))
}
