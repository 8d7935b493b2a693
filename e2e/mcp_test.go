package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"agentforge/shared/jsonvalue"
)

// offer activates a workflow.
func (s *stack) offer(name, body string) {
	var saved struct{ Version int }
	s.post("/workflows/"+name+"/versions", "name: "+name+"\ndefaults: {timeout_seconds: 60, on_fail: fail}\n"+body).into(s.t, http.StatusCreated, &saved)
	s.post(fmt.Sprintf("/workflows/%s/versions/%d/activate", name, saved.Version), nil).succeeds(s.t)
}

func echoing(schema string) string {
	return "nodes: {in: {type: input, schema: " + schema + "}, out: {type: output}}\nedges: [in -> out]\n"
}

const (
	anOrder      = "{type: object, required: [id], properties: {id: {type: integer}}}"
	reviewedEcho = "nodes: {in: {type: input}, review: {type: approval}, out: {type: output}}\nedges: [in -> review -> out]"
)

// toolUser is a client of our MCP server.
type toolUser struct {
	*client.Client
	t *testing.T
}

func connectMCP(t *testing.T, carrier transport.Interface, options ...client.ClientOption) toolUser {
	c := client.NewClient(carrier, options...)
	require.NoError(t, c.Start(t.Context()))
	t.Cleanup(func() { _ = c.Close() })
	greeting, err := c.Initialize(t.Context(), mcp.InitializeRequest{})
	require.NoError(t, err)
	require.Equal(t, len(options) == 0, mcp.IsModernProtocol(greeting.ProtocolVersion), greeting.ProtocolVersion)
	return toolUser{c, t}
}

func (s *stack) overMCP(t *testing.T, options ...client.ClientOption) toolUser {
	carrier, err := transport.NewStreamableHTTP(s.url+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + s.key}))
	require.NoError(t, err)
	return connectMCP(t, carrier, options...)
}

func (u toolUser) tools() (names []string) {
	listed, err := u.ListTools(u.t.Context(), mcp.ListToolsRequest{})
	require.NoError(u.t, err)
	for _, tool := range listed.Tools {
		require.Regexp(u.t, toolName, tool.Name)
		names = append(names, tool.Name)
	}
	return names
}

type toolResult struct {
	ID      string `json:"run_id"`
	Status  string
	Output  json.RawMessage
	Waiting []struct{ Node, Reason string }
	text    string
	isError bool
}

func (u toolUser) try(name string, arguments, meta object) (*mcp.CallToolResult, error) {
	return u.CallTool(u.t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments, Meta: &mcp.Meta{AdditionalFields: meta}}})
}

func (u toolUser) callWith(name string, arguments, meta object) (result toolResult) {
	answer, err := u.try(name, arguments, meta)
	require.NoError(u.t, err)
	if result.text, result.isError = mcp.GetTextFromContent(answer.Content[0]), answer.IsError; answer.RawStructuredContent != nil {
		require.NoError(u.t, jsonvalue.DecodeInto(answer.RawStructuredContent, &result))
		require.JSONEq(u.t, result.text, string(answer.RawStructuredContent))
	}
	// As a model would, if the run outlasts a request.
	if result.Status == "queued" || result.Status == "running" {
		return u.call("get_run", object{"run_id": result.ID})
	}
	return result
}

func (u toolUser) call(name string, arguments object) toolResult {
	return u.callWith(name, arguments, nil)
}

func (u toolUser) refused(name string, arguments object, says string) {
	result := u.call(name, arguments)
	require.True(u.t, result.isError, result.text)
	require.Contains(u.t, result.text, says)
}

func TestActiveWorkflowsAreToolsInBothGenerationsOfMCP(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.offer("a_b", echoing(anOrder))
	s.offer("a.b", echoing("{type: array, items: {type: integer}}"))
	s.offer("get_run", echoing("null"))
	s.offer(strings.Repeat("z", 64), "scope: [repo]\n"+echoing(anOrder))
	s.push(named(echo))
	withHandshake := client.WithLegacyProtocolOnly() //nolint:staticcheck // clients of the older protocols are served too
	for _, user := range []toolUser{s.overMCP(t), s.overMCP(t, withHandshake)} {
		names := user.tools()
		require.Len(t, names, 5)
		dotted, scoped := names[0], names[3]
		require.Equal(t, []string{"run_a_b", "run_get_run", "get_run"}, []string{names[1], names[2], names[4]})
		require.Equal(t, `{"id":9007199254740993}`, string(user.call("run_a_b", object{"id": 9007199254740993}).Output))
		require.Equal(t, `[1,2]`, string(user.call(dotted, object{"input": []int{1, 2}}).Output))
		require.Equal(t, `"plain text"`, string(user.call("run_get_run", object{"input": "plain text"}).Output))
		require.Equal(t, `{"id":1}`, string(user.call(scoped, object{"input": object{"id": 1}, "scope": object{"repo": "shop"}}).Output))
		user.refused(scoped, object{"input": object{"id": 1}}, "[invalid_scope]")
		user.refused(dotted, object{"items": []int{1}}, "as the argument input")
		user.refused("run_a_b", object{"id": "one"}, "[invalid_input]")
		for _, unknown := range []string{"run_test", "run_a.b", "run_absent", "run-absent", "respond"} {
			_, err := user.try(unknown, nil, nil)
			require.ErrorContains(t, err, "not found", unknown)
		}
	}
}

func TestARunThatWaitsIsFetchedLaterByThoseWhoMay(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.offer("ask", reviewedEcho)
	runner, viewer, stranger := s.withRole("runner").overMCP(t), s.withRole("viewer").overMCP(t), s.as(s.strangerKey).overMCP(t)
	started := runner.call("run_ask", object{"input": "this"})
	require.Equal(t, []any{"waiting_for_approval", false, "review"}, []any{started.Status, started.isError, started.Waiting[0].Node})
	require.Contains(t, started.text, "later call get_run")
	fetch := object{"run_id": started.ID}
	s.respond(&run{ID: started.ID}, "review", object{"action": "approved"})
	require.Equal(t, "completed", viewer.call("get_run", fetch).Status)

	rejected := runner.call("run_ask", nil)
	s.respond(&run{ID: rejected.ID}, "review", object{"action": "rejected"})
	runner.refused("get_run", object{"run_id": rejected.ID}, "rejected_not_wired")
	runner.refused("get_run", nil, "give the run's id")

	require.Equal(t, [][]string{{"get_run"}, {"get_run"}}, [][]string{viewer.tools(), stranger.tools()})
	viewer.refused("run_ask", nil, "needs the role owner, admin, editor or runner")
	stranger.refused("get_run", fetch, "[not_found]")
	const list = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"cursor": "?"}}`
	s.as("").post("/mcp", list).problem(t, http.StatusUnauthorized, "unauthorized")
	require.Contains(t, string(s.post("/mcp", list).body), "-32602")
	require.Contains(t, string(s.post("/mcp", "{").body), "-32700")
	s.get("/mcp").problem(t, http.StatusMethodNotAllowed, "method_not_allowed")
	s.post("/workflows/ask/deactivate", nil).succeeds(t)
	require.Equal(t, []string{"get_run"}, runner.tools())
}

func TestAClientsProgramGivesTheContextAndAnIdempotencyKey(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.offer("bot", chatbot)
	user := s.overMCP(t)
	say := func(message string) string {
		return user.callWith("run_bot", object{"input": message}, object{"agentforge/context": object{"chat": "c"}, "agentforge/idempotency-key": message}).ID
	}
	first := say("one")
	require.Equal(t, first, say("one"))
	require.NotEqual(t, first, say("two"))
	require.Equal(t, []string{"one", "ask says hello", "two"}, s.models.heard("ask"))
	require.True(t, user.callWith("run_bot", nil, object{"agentforge/context": "c"}).isError)
}

func TestAToolKeepsItsSchemaUnderMiddlewareAndTellsOfGuardrails(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.offer("order", "middleware: 'def before(content, context): return content'\n"+echoing(anOrder))
	s.post("/workflows/greeter/versions", "name: greeter\nmodel: openai/gpt-4o\nsystem_prompt: ask\nguardrails: {input: [{type: pii}]}").into(t, http.StatusCreated, &object{})
	s.post("/workflows/greeter/versions/1/activate", nil).succeeds(t)
	user := s.overMCP(t)
	listed, err := user.ListTools(t.Context(), mcp.ListToolsRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{"id"}, listed.Tools[1].InputSchema.Required)
	require.Equal(t, `{"id":1}`, string(user.call("run_order", object{"id": 1}).Output))

	require.Equal(t, []string{"input"}, listed.Tools[0].InputSchema.Required, "an agent needs a message")
	require.Equal(t, `{"text":"ask says hello"}`, string(user.call("run_greeter", object{"input": "Hi there"}).Output))
	require.Equal(t, "Hi there", s.models.calls("ask")[0].last())
	address := newAddress()
	blocked := user.call("run_greeter", object{"input": address})
	require.True(t, blocked.isError)
	require.Contains(t, blocked.text, "guardrail_blocked")
	require.NotContains(t, blocked.text, address)
}

func TestACallBehindAPersonsDecisionSaysSoAtOnce(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.offer("queue", "concurrency: {key: id}\n"+reviewedEcho)
	s.offer("drop", "concurrency: {key: id, on_conflict: drop}\n"+reviewedEcho)
	user, same := s.overMCP(t), object{"input": object{"id": 1}}
	user.call("run_drop", same)
	user.refused("run_drop", same, "concurrency_conflict")

	holder := user.call("run_queue", same)
	soon, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	answer, err := user.CallTool(soon, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "run_queue", Arguments: same}})
	require.NoError(t, err)
	var queued struct {
		Status, Next string
		Queue        struct{ Holders []struct{ ID string } }
		RunID        string `json:"run_id"`
	}
	require.NoError(t, json.Unmarshal(answer.RawStructuredContent, &queued))
	require.Equal(t, []string{"queued", holder.ID}, []string{queued.Status, queued.Queue.Holders[0].ID})
	require.Contains(t, queued.Next, "waits for a person")
	s.respond(&run{ID: holder.ID}, "review", object{"action": "approved"})
	require.Equal(t, "waiting_for_approval", user.call("get_run", object{"run_id": queued.RunID}).Status)
}

func TestACallJoinsItsClientsTrace(t *testing.T) {
	t.Parallel()
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	s := newStack(t)
	s.offer("order", echoing(anOrder))
	started := s.overMCP(t).callWith("run_order", object{"id": 1}, object{"traceparent": "00-" + traceID + "-b7ad6b7169203331-01"})
	require.Contains(t, string(s.get("/executions/"+started.ID).body), traceID)
}
