package fileschema

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/budget"
	"agentforge/shared/fileschema/fileschematest"
	"agentforge/shared/nodes"
	"agentforge/shared/workspace"
)

// notWritten are the structs with json tags that no file is decoded into.
var notWritten = []string{"Source", "SavedAgent", "SavedTemplate", "Drawing", "DrawnNode", "DrawnEdge", "Catalogue", "ListedModel", "ListedServer", "ListedTool"}

func glob(t *testing.T, patterns ...string) (files []string) {
	for _, pattern := range patterns {
		found, err := filepath.Glob("../../" + pattern)
		require.NoError(t, err)
		require.NotEmpty(t, found, pattern)
		files = append(files, found...)
	}
	return files
}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}

func TestEveryKeyIsInASchemaWithADescription(t *testing.T) {
	var keys []string
	for _, kind := range Kinds {
		keys = append(keys, fileschematest.Complete(t, kind.Schema())...)
	}
	// A struct that a parser hands to Decoder.Fields by itself is reached from no other.
	jsonKey := regexp.MustCompile(`json:"(\w+)`)
	for _, file := range glob(t, "shared/nodes/*.go", "shared/workflow/*.go", "shared/workspace/*.go", "shared/script/*.go") {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		ast.Inspect(parsed, func(node ast.Node) bool {
			if field, is := node.(*ast.Field); is && field.Tag != nil {
				if key := jsonKey.FindStringSubmatch(field.Tag.Value); key != nil && !slices.Contains(keys, key[1]) {
					t.Errorf("%s: no schema has the key %s; add its struct to the package's describe.go, or to notWritten here", file, key[1])
				}
			}
			spec, is := node.(*ast.TypeSpec)
			return !is || !slices.Contains(notWritten, spec.Name.Name)
		})
	}
}

// Reflection cannot tell a type's own Describe from that of a type which it embeds.
func TestATypeThatDecodesItselfDescribesItself(t *testing.T) {
	method := regexp.MustCompile(`(?m)^func \(\w* ?\*(\w+)\) (UnmarshalNode|Describe)\(`)
	found := map[string][]string{}
	for _, file := range glob(t, "shared/*/*.go", "cmd/agentforge/*/*.go") {
		for _, match := range method.FindAllStringSubmatch(read(t, file), -1) {
			found[match[2]] = append(found[match[2]], filepath.Base(filepath.Dir(file))+"."+match[1])
		}
	}
	require.Contains(t, found["UnmarshalNode"], "nodes.Model")
	for _, name := range found["UnmarshalNode"] {
		assert.True(t, slices.Contains(found["Describe"], name), "%s has UnmarshalNode, so give it Describe too, in its package's describe.go", name)
	}
}

func TestTheDefaultsAreThoseThatApply(t *testing.T) {
	definitions := slices.Concat(Workflow.Schema().Definitions, Workspace.Schema().Definitions)
	for path, applies := range map[string]any{
		"node.map max_items":               new(nodes.Map).MostItems(),
		"node.map max_concurrency":         new(nodes.Map).Concurrency(),
		"node.evaluator passing_threshold": new(nodes.Evaluator).PassMark(),
		"criterion weight":                 nodes.Criterion{}.Weighs(),
		"session max_tokens":               new(nodes.Session).HistoryTokens(),
		"limits max_node_executions":       budget.Limits{}.Steps(),
		"limits max_duration":              strings.TrimSuffix(budget.Limits{}.Time().String(), "0s"),
		"retry_policy max_retries":         new(workspace.RetryPolicy).Retries(),
		"retry_options attempts":           new(workspace.RetryPolicy).Retries() + 1,
		"budget on_breach":                 workspace.Budget{}.Action(),
		"builder max_tokens":               workspace.Builder{}.ReplyTokens(),
		"oidc label":                       workspace.OIDC{}.Name(),
		"oidc groups_claim":                workspace.OIDC{}.Claim(),
	} {
		name, key, _ := strings.Cut(path, " ")
		assert.EqualValues(t, applies, definitions.Get(name).Keys.Get(key).Default, path)
	}
}

func TestANodeTypeSaysWhatAPaletteAndAFormNeed(t *testing.T) {
	definitions := Workflow.Schema().Definitions
	for name, ports := range map[string][]string{
		"output": {}, "agent": {"out", "error"}, "router": {"conditions[].name", "error"}, "approval": {"approved", "rejected", "actions[].value"},
	} {
		assert.Equal(t, ports, definitions.Get("node."+name).Ports, name)
	}
	for path, kind := range map[string]string{
		"node.agent prompt": "template", "node.agent model": "model", "node.agent output_schema": "schema", "node.tool tool": "tool",
		"node.tool input_mapping": "mapping", "node.transform function": "code", "node.agent middleware": "code", "route expression": "condition",
	} {
		name, key, _ := strings.Cut(path, " ")
		assert.Equal(t, kind, definitions.Get(name).Keys.Get(key).Kind, path)
	}
}
