// Command crm is a tiny MCP server with made-up accounts, so that the example needs nothing but Go.
package main

import (
	"context"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var accounts = map[string]any{
	"A-1001": map[string]any{
		"plan": "Team",
		"charges": []map[string]any{
			{"invoice": "INV-2291", "usd": 49, "status": "paid"},
			{"invoice": "INV-2291", "usd": 49, "status": "refunded"},
		},
	},
	"A-1002": map[string]any{"plan": "Free", "charges": []any{}},
}

func lookUp(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	id := request.GetString("account", "")
	account, found := accounts[id]
	if !found {
		return mcp.NewToolResultErrorf("there is no account %q", id), nil
	}
	return mcp.NewToolResultStructuredOnly(account), nil
}

func main() {
	crm := server.NewMCPServer("example-crm", "1")
	crm.AddTool(mcp.NewTool("lookup",
		mcp.WithDescription("Returns an account's plan and latest charges."),
		mcp.WithString("account", mcp.Required()),
	), lookUp)
	if err := server.ServeStdio(crm); err != nil {
		log.Fatal(err)
	}
}
