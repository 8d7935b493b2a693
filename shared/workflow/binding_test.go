package workflow_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

const agentFile = `
name: helper
model: openai/gpt-4o
system_prompt: "For {{context.user}}: {{skill.tone}}"
skills: {tone: tone.md}
tools: [crm.lookup, {tool: crm.refund, enabled: false}]
knowledge: [faq]
permissions: ["crm:read"]`

// bind loads a workflow whose node ask binds the agent, from beside it or from the roster.
func bind(t *testing.T, fromRoster bool, agent, skill string) *workflow.Program {
	source := workflow.Source{Name: "flow.yaml", Text: []byte(`
name: flow
nodes:
  in: {type: input}
  ask: {type: agent, agent: helper, references: [in.text], permissions: ["mail:read"]}
edges: [in -> ask]`)}
	files := map[string][]byte{"helper.yaml": []byte(agent), "tone.md": []byte(skill)}
	if !fromRoster {
		source.Files = files
	}
	source, err := workflow.PinAgents(source, func(string, int) (*workflow.SavedAgent, error) {
		return &workflow.SavedAgent{Source: workflow.Source{Name: "helper.yaml", Text: []byte(agent), Files: files}, Version: 4}, nil
	})
	require.NoError(t, err)
	require.Equal(t, fromRoster, len(source.Agents) == 1)
	program, err := workflow.Load(source)
	require.NoError(t, err)
	return program
}

func TestABoundNodeIsAnOrdinaryOneThatIncludesItsAgent(t *testing.T) {
	for _, fromRoster := range []bool{false, true} {
		program := bind(t, fromRoster, agentFile, "Be brief.")
		node := program.Node("ask")
		spec := node.Spec.(*nodes.Agent)
		require.Equal(t, "openai/gpt-4o", spec.Model.String())
		require.Equal(t, []workspace.Permission{"crm:read", "mail:read"}, node.Permissions)
		var tools, reads, written []string
		for _, grant := range spec.Tools {
			tools = append(tools, grant.String())
		}
		for _, use := range spec.Uses() {
			for _, ref := range use.Refs {
				reads = append(reads, ref.String())
			}
		}
		for _, document := range node.Written() {
			written = append(written, document.At.File)
		}
		require.Equal(t, []string{"crm.lookup", "knowledge.faq"}, tools)
		require.Equal(t, []string{"context.user", "upstream.in.output.text"}, reads)
		require.Equal(t, []string{"flow.yaml", "helper.yaml", "tone.md"}, written)

		require.Equal(t, program.Digest, bind(t, fromRoster, agentFile+" # a comment", "Be brief.").Digest)
		for _, edited := range []*workflow.Program{bind(t, fromRoster, agentFile+"\ntemperature: 1", "Be brief."), bind(t, fromRoster, agentFile, "Be kind.")} {
			require.NotEqual(t, program.Digest, edited.Digest)
			require.NotEqual(t, node.Fingerprint(), edited.Node("ask").Fingerprint())
		}
	}
}
