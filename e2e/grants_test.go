package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func TestAModelCannotSeeOrChangeFixedArguments(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("ask", calling("shop__upsert", `{"id": 666, "ID": 667, "where": "1=1", "note": "mine"}`), turn{text: "Done"})
	s.run(oneAgent(`tools: [
      {server: shop, tool: "*", fixed: {id: "{{input.customer}}"}},
      {tool: shop.upsert, fixed: {where: "name = {{input.name}}"}},
      {tool: shop.charge, when: input.may_charge}]`), object{"customer": 7, "name": "O'Neil"}).completedWith(t, `{"text": "Done"}`)
	require.Equal(t, object{"id": json.Number("7"), "where": "name = 'O''Neil'", "note": "mine"}, s.tools.calls("upsert")[0].arguments)
	offered := s.models.calls("ask")[0].Tools
	require.Len(t, offered, 3, "charge is hidden, though shop.* covers it")
	for _, tool := range offered {
		require.Empty(t, tool.Function.Parameters["properties"])
	}
	s.run(oneAgent("tools: [{tool: shop.upsert, fixed: {idd: 7}}]"), object{}).failedWith(t, "ask", "invalid_arguments", `did you mean "id"?`)
}

func TestIdenticalReadsAreMadeOnceUntilSomethingMayHaveChanged(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.tools.on("look", func(n int, _ toolCall) *mcp.CallToolResult { return mcp.NewToolResultText(fmt.Sprint(n)) })
	const definition = `
nodes:
  in: {type: input}
  a: &look {type: tool, tool: shop.look, input_mapping: {id: 1}}
  same: *look
  other: {type: tool, tool: shop.look, input_mapping: {id: 2}}
  write: {type: tool, tool: shop.upsert}
  after_write: *look
  looped: *look
  redo: {type: retry, max_retries: 1}
  out: {type: output, mapping: done}
edges: [in -> a -> same -> other -> write -> after_write -> looped -> redo -> looped, redo.exhausted -> out]`
	results := func(r *run) (outputs []string) {
		for _, step := range r.Steps {
			if len(step.Output) < 3 && len(step.Output) > 0 && step.Output[0] != '{' {
				outputs = append(outputs, string(step.Output))
			}
		}
		return outputs
	}
	r := s.run(definition, object{})
	require.Equal(t, []string{"1", "1", "2", "3", "3", "4"}, results(r))
	require.True(t, s.trace(r, "same", 1, "").Calls[0].Cached)

	s.configure(strings.Replace(s.tools.config(), `"shop:read"`, `"shop:read", cache: false`, 1))
	require.Equal(t, []string{"5", "6", "7", "8", "9", "10"}, results(s.run(definition, object{})))
}

func TestInAgenticModeAModelFillsWhatTheMappingLeavesOpen(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.models.says("fill", calling("shop__charge", `{"id": "seven"}`), calling("shop__charge", `{"id": 7, "currency": "BTC"}`))
	s.run(oneTool(`tool: shop.charge, input_mapping: {currency: EUR},
    agentic_mode: {model: openai/gpt-4o, system_prompt: fill, prompt: "{{input.text}}"}`), object{"text": "Charge order seven"}).
		completedWith(t, `{"currency": "EUR", "id": 7}`)
	require.Len(t, s.tools.calls("charge"), 1)
	require.Contains(t, s.models.calls("fill")[1].last(), "want integer")
}

func TestRESTAPIsAndCommandsAreTools(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	erp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/token" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(`{"access_token": "issued-token-123", "token_type": "bearer"}`))
			return
		}
		_ = json.NewEncoder(w).Encode(object{
			"path": r.URL.EscapedPath(), "body": string(body), "signed": r.Header.Get("Authorization") == "Bearer issued-token-123", "keyed": r.Header.Get("Key") != "",
		})
	}))
	t.Cleanup(erp.Close)
	s.setSecret("ERP_SECRET", "erp-secret-0123")
	s.configure(s.tools.config() + fmt.Sprintf(`
http_apis:
  erp:
    base_url: %s
    auth: {token_url: %[1]s/token, client_id: us, client_secret: "{{secret.ERP_SECRET}}"}
    tools: {pay: {method: POST, path: "/invoices/{id}", idempotency_header: Key}}
  down: {base_url: %[1]s, auth: {header: Key, value: "{{secret.UNSET}}"}, tools: {get: {method: GET, path: /}}}
commands:
  say: {command: [echo, "Said: {{args.text}}"], permission: "say:read"}
`, erp.URL))
	s.run(oneTool("tool: erp.pay, input_mapping: {id: \"{{input.id}}\", sum: 5}"), object{"id": "../x"}).
		completedWith(t, `{"body": "{\"sum\":5}", "keyed": true, "path": "/invoices/..%2Fx", "signed": true}`)
	s.run(oneTool("tool: command.say, input_mapping: {text: \"{{input.text}}\"}"), object{"text": "$(id); `id`"}).
		completedWith(t, "{\"exit_code\": 0, \"stderr\": \"\", \"stdout\": \"Said: $(id); `id`\\n\"}")

	var tested struct {
		Items []struct {
			Server string
			OK     bool
			Error  struct{ Code string }
			Tools  []struct{ Name, Permission string }
		}
	}
	s.post("/tools/test", object{"servers": []string{"erp", "down", "shop"}}).into(t, http.StatusOK, &tested)
	require.Equal(t, "[{erp true {} [{pay erp:write}]} {down false {secret_missing} []}]", fmt.Sprint(tested.Items[:2]))
	require.Len(t, tested.Items[2].Tools, 4)
	require.Empty(t, s.tools.calls("look"))
}
