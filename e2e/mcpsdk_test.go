//go:build node

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// sdkWorkflows has schemas that the SDK would refuse as they are written.
var sdkWorkflows = map[string]string{
	"order": `
description: Looks up an order.
nodes:
  in: {type: input, schema: {required: [id], properties: {id: {type: integer}, note: true}}}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask}
  out: {type: output, mapping: {id: "{{input.id}}", said: "{{upstream.ask.output.text}}"}}
edges: [in -> ask -> out]`,
	"review": reviewedEcho,
	"sum":    "scope: [repo]\n" + echoing("{type: array}"),
}

func requireSDKWorks(t *testing.T, dir string, env []string, target ...string) {
	script, err := filepath.Abs("testdata/mcpclient.mjs")
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), "node", append([]string{script}, target...)...)
	command.Dir, command.Env, command.Stderr = dir, env, os.Stderr
	output, err := command.Output()
	require.NoError(t, err)
	var got struct {
		Tools []struct {
			Name, Description string
			InputSchema       json.RawMessage
		}
		Ran, Refused, Fetched struct {
			StructuredContent toolResult
			IsError           bool
		}
		Errors []string
	}
	require.NoError(t, json.Unmarshal(output, &got))
	require.Empty(t, got.Errors)
	require.Len(t, got.Tools, 4)
	require.Equal(t, []string{"run_order", "Looks up an order."}, []string{got.Tools[0].Name, got.Tools[0].Description})
	require.JSONEq(t, `{"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}, "note": {}}}`, string(got.Tools[0].InputSchema))
	require.Contains(t, string(got.Tools[2].InputSchema), `"required":["input","scope"]`)
	require.JSONEq(t, `{"id": 7, "said": "ask says hello"}`, string(got.Ran.StructuredContent.Output))
	require.Equal(t, []any{false, true, "waiting_for_approval"}, []any{got.Ran.IsError, got.Refused.IsError, got.Fetched.StructuredContent.Status})
}

func TestTheOfficialSDKListsAndRunsWorkflowsOverHTTP(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	for name, body := range sdkWorkflows {
		s.offer(name, body)
	}
	requireSDKWorks(t, "", []string{"AGENTFORGE_API_KEY=" + s.key}, s.url+"/mcp")
}
