package client

import (
	"context"
	"strconv"

	"agentforge/functions/api/wire"
	"agentforge/shared/files"
	"agentforge/shared/roster"
	"agentforge/shared/workflow"
)

// PushAgent saves an agent's next version. configPath is its workspace file, for an embedded runtime.
func (c *Client) PushAgent(ctx context.Context, name string, source workflow.Source, configPath string) (*wire.AgentVersion, error) {
	return call[wire.AgentVersion](ctx, c, post(source, bundleHeaders(configPath), "agents", name, "versions"))
}

// Agents returns a page of the roster.
func (c *Client) Agents(ctx context.Context, after string) (*wire.List[roster.Agent], error) {
	return call[wire.List[roster.Agent]](ctx, c, get(fields{"after": after}, "agents"))
}

// Agent returns an entry of the roster.
func (c *Client) Agent(ctx context.Context, name string) (*roster.Agent, error) {
	return call[roster.Agent](ctx, c, get(nil, "agents", name))
}

// AgentVersion returns a version of an agent, with its files.
func (c *Client) AgentVersion(ctx context.Context, name string, version int) (*wire.AgentVersion, error) {
	return call[wire.AgentVersion](ctx, c, get(nil, "agents", name, "versions", strconv.Itoa(version)))
}

// ShelveAgent archives or restores an agent.
func (c *Client) ShelveAgent(ctx context.Context, name, verb string) (*roster.Agent, error) {
	return call[roster.Agent](ctx, c, post(nil, nil, "agents", name, verb))
}

// Download returns a file and its content.
func (c *Client) Download(ctx context.Context, id string) (*files.File, []byte, error) {
	file, err := call[files.File](ctx, c, get(nil, "files", id))
	if err != nil {
		return nil, nil, err
	}
	data, err := call[[]byte](ctx, c, get(nil, "files", id, "content"))
	if err != nil {
		return nil, nil, err
	}
	return file, *data, nil
}
