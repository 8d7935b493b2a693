//go:build model

package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// serveSmallModel starts llama.cpp on the model that make test-model installs.
func serveSmallModel(t *testing.T) (url string) {
	const folder = "../bin/tools/small-model/"
	port := freePort(t)
	server := exec.CommandContext(t.Context(), folder+"llama-server", "--model", folder+"model.gguf",
		"--host", "127.0.0.1", "--port", port, "--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--no-webui", "--offline")
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	url = "http://127.0.0.1:" + port
	require.Eventually(t, func() bool { return answersOK(t, url+"/health") }, 2*time.Minute, 200*time.Millisecond)
	return url
}

func TestARealModelGivesStructuredOutput(t *testing.T) {
	s := newBareStack(t)
	s.configure(fmt.Sprintf("providers: {llama: {base_url: %s/v1}}\nmodels: {llama/smollm2: {tier: local}}", serveSmallModel(t)))
	r := s.run(`
limits: {max_cost_usd: 0.01}
nodes:
  in: {type: input}
  extract:
    type: agent
    timeout_seconds: 300
    model: {provider: llama, model_id: smollm2, temperature: 0, max_tokens: 100}
    system_prompt: Extract the city that the text is about.
    prompt: "{{input.text}}"
    output_schema:
      type: object
      required: [city, is_capital]
      additionalProperties: false
      properties: {city: {type: string, maxLength: 30}, is_capital: {type: boolean}}
  out: {type: output}
edges: [in -> extract -> out]`, object{"text": "Paris is the capital of France."})
	require.Equal(t, "completed", r.Status, "%+v", r.Error)
	var answer struct{ City string }
	require.NoError(t, json.Unmarshal(r.Output, &answer))
	require.Equal(t, "Paris", answer.City)
	require.Positive(t, r.Usage.Output)
	t.Logf("the model answered %s, from %d tokens in and %d out", r.Output, r.Usage.Input, r.Usage.Output)
}
