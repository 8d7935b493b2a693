package workspace

import (
	"maps"
	"slices"

	"agentforge/shared/money"
)

// Catalogue is what definitions may name. It has no address, command or credential, so every member may see it.
type Catalogue struct {
	Models    []ListedModel  `json:"models"`
	Providers []string       `json:"providers"`
	Servers   []ListedServer `json:"servers"`
	Queues    []string       `json:"queues"`
}

// ListedModel is a model with a price.
type ListedModel struct {
	Name     string    `json:"name"`
	Input    money.USD `json:"input_per_mtok"`
	Output   money.USD `json:"output_per_mtok"`
	Frontier bool      `json:"frontier,omitempty"`
}

// ListedServer is a tool server of any kind.
type ListedServer struct {
	Name  string       `json:"name"`
	Tools []ListedTool `json:"tools" doc:"Those that the workspace file names. POST /tools/test asks an MCP server for all of its own."`
}

// ListedTool is a tool, and what a call of it needs.
type ListedTool struct {
	Name       string `json:"name"`
	Permission string `json:"permission"`
}

// Catalogue lists the workspace's resources.
func (c *Config) Catalogue() Catalogue {
	listed := Catalogue{Providers: c.ProviderNames(), Servers: []ListedServer{}, Queues: append([]string{}, slices.Sorted(maps.Keys(c.Queues))...)}
	for _, name := range c.ModelNames() {
		if rates, priced := c.Rates(name); priced {
			listed.Models = append(listed.Models, ListedModel{name, rates.Input, rates.Output, c.IsFrontier(name)})
		}
	}
	for _, name := range c.ServerNames() {
		server, tools := ListedServer{name, []ListedTool{}}, c.DeclaredTools(name)
		if tools == nil {
			tools = slices.Sorted(maps.Keys(c.Servers[name].Tools))
		}
		for _, tool := range tools {
			server.Tools = append(server.Tools, ListedTool{tool, c.Tool(name, tool).Permission})
		}
		listed.Servers = append(listed.Servers, server)
	}
	return listed
}
