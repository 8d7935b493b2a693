package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
)

// IdempotencyKeyField is the field of a call's _meta that holds its idempotency key.
const IdempotencyKeyField = "agentforge/idempotency-key"

// Connection is a session with one server. It is safe for concurrent use.
type Connection struct {
	name    string
	client  *client.Client
	process *process // nil over HTTP
	// alive ends when the connection must not be handed out again.
	alive   context.Context
	abandon context.CancelFunc
	calls   sync.RWMutex // held for reading by each request, so that close waits for them
}

// Tool is a tool as its server describes it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"`
}

// Result is a tool's answer.
type Result struct {
	Structured json.RawMessage `json:"structured,omitempty"`
	Text       string          `json:"text,omitempty"`
	// IsError is the tool's own word that it failed.
	IsError bool `json:"is_error,omitempty"`
}

// Value is the structured content, else the text read as JSON, else {text}.
func (r Result) Value() any {
	for _, data := range [][]byte{r.Structured, []byte(r.Text)} {
		if value, err := jsonvalue.Decode(data); err == nil && value != nil {
			return value
		}
	}
	return map[string]any{"text": r.Text}
}

func connect(lifetime context.Context, server Server) (_ *Connection, err error) {
	c := &Connection{name: server.Name}
	c.alive, c.abandon = context.WithCancel(lifetime)
	quiet := slog.New(slog.DiscardHandler) // the library would log payloads, which are not redacted yet
	var carrier transport.Interface
	if server.URL != "" {
		carrier, err = transport.NewStreamableHTTP(server.URL, transport.WithHTTPHeaders(server.Headers), transport.WithHTTPLogger(quiet))
	} else if c.process, err = startProcess(server, c.abandon); err == nil {
		stdio := transport.NewIO(c.process.stdout, c.process.stdin, nil)
		transport.WithCommandLogger(quiet)(stdio)
		carrier = stdio
	}
	if err != nil {
		c.abandon()
		return nil, fault.New(fault.Fatal, "tool_server_failed", "the tool server %s cannot be started: %v", server.Name, err)
	}
	c.client = client.NewClient(carrier)

	ctx, cancel := context.WithTimeout(lifetime, startLimit)
	defer cancel()
	if err = c.client.Start(lifetime); err == nil {
		hello := mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "agentforge", Version: "1"}}}
		_, err = c.client.Initialize(ctx, hello)
	}
	if err != nil {
		c.close()
		failure := c.classify(err)
		failure.MayHaveActed = false
		return nil, failure
	}
	return c, nil
}

func (c *Connection) close() {
	c.abandon()
	c.calls.Lock()
	defer c.calls.Unlock()
	_ = c.client.Close() // nothing is left to do about a server that will not say goodbye
	if c.process != nil {
		c.process.stop()
	}
}

// Tools lists the server's tools.
func (c *Connection) Tools(ctx context.Context) ([]Tool, error) {
	c.calls.RLock()
	defer c.calls.RUnlock()
	listed, err := within(ctx, c.client.ListTools, mcp.ListToolsRequest{})
	if err != nil {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			c.abandon() // a server that cannot even list its tools is stuck
		}
		return nil, c.failed(ctx, err)
	}
	tools := make([]Tool, len(listed.Tools))
	for i, tool := range listed.Tools {
		tools[i] = Tool{Name: tool.Name, Description: tool.Description}
		if tools[i].Schema, err = json.Marshal(tool.InputSchema); err != nil {
			return nil, err
		}
	}
	return tools, nil
}

// Call calls a tool. An error that the server answers with is a Result, like a tool's own.
func (c *Connection) Call(ctx context.Context, tool string, arguments map[string]any, idempotencyKey string) (Result, error) {
	c.calls.RLock()
	defer c.calls.RUnlock()
	if c.alive.Err() != nil {
		return Result{}, fault.New(fault.Transient, fault.ServiceUnavailable, "the connection to %s ended before the call", c.name)
	}
	answer, err := within(ctx, c.client.CallTool, mcp.CallToolRequest{Params: mcp.CallToolParams{
		Name: tool, Arguments: arguments, Meta: &mcp.Meta{AdditionalFields: map[string]any{IdempotencyKeyField: idempotencyKey}},
	}})
	if err != nil {
		// An answer that cannot be read may well have said that the call succeeded.
		_, inTransit := errors.AsType[*transport.Error](err)
		if inTransit || ctx.Err() != nil || errors.Is(err, mcp.ErrRequestInterrupted) || strings.HasPrefix(err.Error(), "failed to unmarshal response") {
			return Result{}, c.failed(ctx, err)
		}
		return Result{Text: err.Error(), IsError: true}, nil
	}
	parts := make([]string, len(answer.Content))
	for i, content := range answer.Content {
		parts[i] = textOf(content)
	}
	return Result{Structured: answer.RawStructuredContent, Text: strings.Join(parts, "\n"), IsError: answer.IsError}, nil
}

// within makes a request end with ctx, also while the library is blocked writing to a server that does not read.
func within[Request, Reply any](ctx context.Context, send func(context.Context, Request) (*Reply, error), request Request) (*Reply, error) {
	var reply *Reply
	done := make(chan error, 1)
	go func() {
		var err error
		reply, err = send(ctx, request)
		done <- err
	}()
	select {
	case err := <-done:
		return reply, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func textOf(content mcp.Content) string {
	switch content := content.(type) {
	case mcp.TextContent:
		return content.Text
	case mcp.ImageContent:
		return fmt.Sprintf("[%s, not shown]", content.MIMEType)
	case mcp.AudioContent:
		return fmt.Sprintf("[%s, not shown]", content.MIMEType)
	case mcp.EmbeddedResource:
		if text, ok := content.Resource.(mcp.TextResourceContents); ok {
			return text.Text
		}
		return "[a binary resource, not shown]"
	}
	return jsonvalue.Text(content)
}

// failed drops a connection that broke. One whose caller merely ran out of time is kept.
func (c *Connection) failed(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.abandon()
	return c.classify(err)
}

func (c *Connection) classify(err error) *fault.Error {
	answered := func(status int) bool {
		return strings.Contains(err.Error(), fmt.Sprintf("failed with status %d:", status))
	}
	if errors.Is(err, transport.ErrAuthorizationRequired) || answered(http.StatusForbidden) {
		return fault.New(fault.Permission, "tool_unauthorized", "the tool server %s refuses our credentials: %v", c.name, err)
	}
	if answered(http.StatusTooManyRequests) {
		return fault.New(fault.Transient, fault.RateLimit, "the tool server %s asks us to slow down", c.name)
	}
	cause := err.Error()
	if c.process != nil {
		cause = c.process.explain(cause)
	}
	failure := fault.New(fault.Transient, fault.ServiceUnavailable, "the tool server %s failed: %s", c.name, cause)
	dial, isNetwork := errors.AsType[*net.OpError](err)
	neverSent := (isNetwork && dial.Op == "dial") || errors.Is(err, transport.ErrSessionTerminated)
	failure.MayHaveActed = !neverSent
	return failure
}
