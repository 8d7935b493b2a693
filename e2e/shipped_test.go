package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/require"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/workflow"
)

// shipped is the folder of a workflow that comes with AgentForge.
type shipped string

const (
	featureDelivery shipped = "../shared/templates/builtin/feature-delivery"
	ticketTriage    shipped = "../shared/templates/builtin/ticket-triage"
)

func (f shipped) read(t testing.TB, file string) []byte {
	data, err := os.ReadFile(filepath.Join(string(f), file))
	require.NoError(t, err)
	return data
}

func yamlObject(t testing.TB, text []byte) (fields object) {
	require.NoError(t, json.Unmarshal(document.Parse("file", text, finding.NewReport()).JSON(), &fields))
	return fields
}

// install applies the folder's own workspace file, with the servers at other addresses and the model server for its
// providers, and activates a definition. So permissions and waivers are those that are shipped.
func (s *stack) install(folder shipped, definition []byte, addresses map[string]string) (executions string) {
	config := yamlObject(s.t, folder.read(s.t, "agentforge.yaml"))
	for name, entry := range config["mcp_servers"].(object) {
		settings := entry.(object)
		delete(settings, "command")
		delete(settings, "args")
		settings["transport"], settings["url"] = "http", addresses[name]
	}
	config["providers"] = object{"ollama": object{"base_url": s.models.url}, "anthropic": object{"base_url": s.models.url, "api": "chat_completions"}}
	s.setSecret("GITHUB_TOKEN", "forge-token-0123456789")
	s.send(http.MethodPut, "/workspace", config).into(s.t, http.StatusOK, &object{})
	executions, version := s.pushBundle(workflow.Bundle("workflow.yaml", definition, os.DirFS(string(folder))))
	s.post("/workflows/"+filepath.Base(string(folder))+"/versions/"+strconv.Itoa(version)+"/activate", nil).into(s.t, http.StatusOK, &object{})
	return executions
}

// standIn is an MCP server whose tools have the schemas of a real one, and the answers that a test gives them.
type standIn struct {
	recorder[object, any]
	url string
}

func serveMCP(t testing.TB, tools *server.MCPServer) string {
	listener := httptest.NewServer(server.NewStreamableHTTPServer(tools))
	t.Cleanup(listener.Close)
	return listener.URL + "/mcp"
}

// newStandIn serves one of the servers in testdata/standins.yaml. An answer is an error, a text, or a value to send as JSON text.
func newStandIn(t testing.TB, name string) *standIn {
	text, err := os.ReadFile("testdata/standins.yaml")
	require.NoError(t, err)
	s, tools := &standIn{}, server.NewMCPServer(name, "1")
	for tool, entry := range yamlObject(t, text)[name].(object) {
		schema := entry.(object)
		schema["type"], schema["additionalProperties"] = "object", false
		tools.AddTool(mcp.NewToolWithRawSchema(tool, "", []byte(jsonvalue.Text(schema))), func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			switch answer := s.serve(tool, request.GetArguments(), object{}).(type) {
			case error:
				return mcp.NewToolResultError(answer.Error()), nil
			case string:
				return mcp.NewToolResultText(answer), nil
			default:
				return mcp.NewToolResultText(jsonvalue.Text(answer)), nil
			}
		})
	}
	s.url = serveMCP(t, tools)
	return s
}
