package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func oneTool(settings string) string {
	return `
nodes:
  in: {type: input}
  call: {type: tool, ` + settings + `}
  out: {type: output}
edges: [in -> call -> out]
`
}

func TestAToolsOutputIsItsStructuredContentElseItsText(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.tools.says("look",
		mcp.NewToolResultStructured(object{"rows": []int{4, 5}}, "two rows"),
		mcp.NewToolResultText(`[9007199254740993]`),
		mcp.NewToolResultText("plain words"),
		mcp.NewToolResultStructured(object{"rows": []int{4, 5}}, "two rows"),
		mcp.NewToolResultError("no such order"))
	for _, want := range []string{`{"rows": [4, 5]}`, `[9007199254740993]`, `{"text": "plain words"}`} {
		s.run(oneTool("tool: shop.look"), object{}).completedWith(t, want)
	}
	s.run(oneTool(`tool: {server: shop, tool: look}, output_mapping: {first: "{{result.rows[0]}}"}`), object{}).completedWith(t, `{"first": 4}`)
	s.run(oneTool("tool: shop.look"), object{}).failedWith(t, "call", "tool_failed", "no such order")
	require.Len(t, s.tools.calls("look"), 5)
}

func TestArgumentsAreEscapedForTheirLanguage(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.run(oneTool(`tool: shop.upsert, input_mapping: {
    sql: "SELECT * FROM users WHERE id = {{workflow.input.user_id}} ORDER BY {{raw(input.order)}}",
    where: "name = '{{input.user_id}}'",
    nested: {url: "https://example.com/?q={{input.user_id}}", command: "echo {{input.user_id}}"},
    script: {text: "echo {{input.order}}"},
    note: "{{input.user_id}}"}`), object{"user_id": "1' OR 1=1", "order": "id DESC"})
	require.Equal(t, object{
		"sql":    "SELECT * FROM users WHERE id = '1'' OR 1=1' ORDER BY id DESC",
		"where":  "name = '1'' OR 1=1'",
		"nested": object{"url": "https://example.com/?q=1%27%20OR%201%3D1", "command": `echo '1'\'' OR 1=1'`},
		"script": object{"text": "echo 'id DESC'"},
		"note":   "1' OR 1=1",
	}, s.tools.calls("upsert")[0].arguments)
	s.run(oneTool(`tool: shop.upsert, input_mapping: "{{ {'sql': 'id = ' + input.id} }}"`), object{"id": "1"}).
		failedWith(t, "call", "expression_failed", "sql cannot be escaped")
}

func TestAStdioServerThatStopsReadingTimesOutAndIsReplaced(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	// It answers each request with all that a handshake or a list needs, and stalls after its first list if it is the first to run.
	stalled := filepath.Join(t.TempDir(), "stalled")
	server := writeFile(t, t.TempDir(), "server.sh", `
while read -r line; do
  id=$(echo "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\).*/\1/p')
  case "$line" in
  *server/discover*) echo '{"jsonrpc":"2.0","id":'$id',"error":{"code":-32601,"message":"no"}}' ;;
  *'"id":'*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"s","version":"1"},'\
'"tools":[{"name":"x","inputSchema":{"type":"object"}}],"content":[{"type":"text","text":"answered"}]}}' ;;
  esac
  case "$line" in *tools/list*) mkdir "$1" 2>/dev/null && exec sleep 600 ;; esac
done`)
	s.configure(fmt.Sprintf("mcp_servers: {slow: {command: sh, args: [%q, %q], tools: {x: {permission: 'slow:read'}}}}", server, stalled))
	s.run(oneTool(`tool: slow.x, timeout_seconds: 2, retry_policy: {backoff: none, max_retries: 8}, input_mapping: {text: "{{input}}"}`),
		strings.Repeat("x", 100<<10)).completedWith(t, `{"text": "answered"}`)
	require.DirExists(t, stalled)
}

func TestACallThatCannotBeMadeFailsPlainly(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.run(oneTool("tool: shop.charge, input_mapping: {id: seven}"), object{}).failedWith(t, "call", "invalid_arguments", "id: got string, want integer")
	s.run(oneTool("tool: shop.chrage"), object{}).failedWith(t, "call", "tool_not_found", `did you mean "charge"?`)
	s.run(oneTool("tool: nowhere.charge"), object{}).failedWith(t, "call", "unknown_server", "not registered")
	require.Empty(t, s.tools.calls("charge"))

	// None of these writes was sent, so none has an unknown outcome.
	s.configure(s.tools.config() + `
  absent: {command: no-such-program}
  crashes: {command: sh, args: [-c, "echo cannot find my settings >&2; exit 3"]}
  keyless: {command: sh, env: {TOKEN: "{{secret.UNSET}}"}}`)
	s.run(oneTool("tool: absent.x"), object{}).failedWith(t, "call", "tool_server_failed", "no-such-program")
	s.run(oneTool("tool: crashes.x, "+noBackoff), object{}).failedWith(t, "call", "service_unavailable", "(exit status 3): cannot find my settings")
	s.run(oneTool("tool: keyless.x"), object{}).failedWith(t, "call", "secret_missing", "UNSET")
	s.tools.Close()
	s.run(oneTool("tool: shop.charge, "+noBackoff), object{}).failedWith(t, "call", "service_unavailable", "refused")
}

func TestASecretReachesItsServerAndNothingElse(t *testing.T) {
	t.Parallel()
	const token = "shop-token-4f9a1c"
	s := newStack(t)
	s.setSecret("SHOP", token)
	s.configure(s.tools.config() + `    headers: {Authorization: "Bearer {{secret.SHOP}}"}`)
	s.tools.on("look", func(_ int, call toolCall) *mcp.CallToolResult {
		return mcp.NewToolResultText("you sent " + call.header.Get("Authorization"))
	})
	s.tools.says("charge", mcp.NewToolResultError(strings.Repeat("x", 1970)+token))
	s.models.says("ask", calling("shop__look", "{}"), turn{text: "Done"})

	s.run(oneAgent("tools: [shop.look]"), object{})
	require.Equal(t, "you sent Bearer [redacted:SHOP]", s.models.calls("ask")[1].last())
	s.run(oneTool("tool: shop.charge"), object{}).failedWith(t, "call", "tool_failed", "xxx")
	require.NotContains(t, s.stored(), token[:8])
}

// hangFirst makes a tool's first call outlast any timeout.
func (s *stack) hangFirst(tool string) *gate {
	hung := newGate(s.t)
	s.tools.on(tool, func(n int, _ toolCall) *mcp.CallToolResult {
		if n == 1 {
			hung.hold()
		}
		return done
	})
	return hung
}

func TestAReadOrIdempotentCallIsRepeatedWithItsKey(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"look", "upsert"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			s := newStack(t)
			s.hangFirst(tool)
			s.run(oneTool("tool: shop."+tool+", timeout_seconds: 3, "+noBackoff), object{}).completedWith(t, `{"done": true}`)
			calls := s.tools.calls(tool)
			require.NotEmpty(t, calls[0].idempotencyKey)
			require.Equal(t, calls[0].idempotencyKey, calls[1].idempotencyKey)
		})
	}
}

func TestAWriteThatTimesOutIsLeftToAPerson(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.hangFirst("charge")
	r := s.run(oneTool("tool: shop.charge, timeout_seconds: 3, input_mapping: {id: 5}"), object{})
	r.waitsAt(t, "paused", "call:outcome_unknown")
	require.Contains(t, string(r.Waiting[0].Show), `"arguments":{"id":5}`)
	s.answer(r, "call", object{"action": "result"}).problem(t, 422, "input_required")
	s.respond(r, "call", object{"action": "result", "input": object{"receipt": 12}}).completedWith(t, `{"receipt": 12}`)
	require.Len(t, s.tools.calls("charge"), 1)
}

func TestAWriteWhoseConnectionBreaksIsLeftToAPerson(t *testing.T) {
	t.Parallel()
	for action, check := range map[string]func(*stack, *run){
		"repeat": func(s *stack, r *run) {
			r.completedWith(t, `{"done": true}`)
			require.Len(t, s.tools.calls("charge"), 2)
		},
		"fail": func(s *stack, r *run) {
			r.failedWith(t, "call", "outcome_unknown", "owner chose to fail")
			require.Len(t, s.tools.calls("charge"), 1)
		},
	} {
		s := newStack(t)
		hung := s.hangFirst("charge")
		r := s.start(oneTool("tool: shop.charge"), object{})
		<-hung.reached
		s.tools.CloseClientConnections()
		s.settle(r).waitsAt(t, "paused", "call:outcome_unknown")
		check(s, s.respond(r, "call", object{"action": action}))
	}
}
