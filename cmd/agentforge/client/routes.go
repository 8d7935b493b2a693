package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"agentforge/functions/api/wire"
	"agentforge/shared/files"
	"agentforge/shared/runs"
	"agentforge/shared/tools/toolport"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
)

type fields = map[string]string

func get(query fields, path ...string) request {
	return request{method: http.MethodGet, path: path, query: query}
}

func post(body any, headers fields, path ...string) request {
	return request{method: http.MethodPost, path: path, body: body, headers: headers}
}

func bundleHeaders(configPath string) fields {
	return fields{"Content-Type": wire.BundleType, wire.ConfigHeader: url.PathEscape(configPath)}
}

func configHeader(path string) fields { return fields{wire.ConfigHeader: url.PathEscape(path)} }

func actorHeader(actor string) fields { return fields{wire.ActorHeader: url.PathEscape(actor)} }

func seconds(wait time.Duration) string { return strconv.FormatFloat(wait.Seconds(), 'f', -1, 64) }

// Validate checks a definition against the server's workspace.
func (c *Client) Validate(ctx context.Context, source workflow.Source, configPath string) (*wire.Findings, error) {
	return call[wire.Findings](ctx, c, post(source, bundleHeaders(configPath), "validate"))
}

// Push saves a draft. configPath is its workspace file, for an embedded runtime.
func (c *Client) Push(ctx context.Context, name string, source workflow.Source, configPath string) (*wire.Version, error) {
	return call[wire.Version](ctx, c, post(source, bundleHeaders(configPath), "workflows", name, "versions"))
}

// Versions returns a page of a workflow's versions, newest first.
func (c *Client) Versions(ctx context.Context, name, after string) (*wire.List[wire.Version], error) {
	return call[wire.List[wire.Version]](ctx, c, get(fields{"after": after}, "workflows", name, "versions"))
}

// Activate activates a version.
func (c *Client) Activate(ctx context.Context, name string, version int) (*wire.Version, error) {
	return call[wire.Version](ctx, c, post(nil, nil, "workflows", name, "versions", strconv.Itoa(version), "activate"))
}

// Deactivate leaves a workflow with no active version.
func (c *Client) Deactivate(ctx context.Context, name string) (*versions.Head, error) {
	return call[versions.Head](ctx, c, post(nil, nil, "workflows", name, "deactivate"))
}

// Start starts a run.
func (c *Client) Start(ctx context.Context, name string, body wire.StartRun) (*runs.View, error) {
	return call[runs.View](ctx, c, post(body, nil, "workflows", name, "executions"))
}

// Run returns a run, after waiting up to wait for it to end or to need a person.
func (c *Client) Run(ctx context.Context, id string, wait time.Duration) (*runs.View, error) {
	return call[runs.View](ctx, c, get(fields{"wait": seconds(wait)}, "executions", id))
}

// Step returns one step with its calls.
func (c *Client) Step(ctx context.Context, run string, id runs.StepID) (*runs.StepDetail, error) {
	return call[runs.StepDetail](ctx, c, get(fields{"scope": string(id.Scope)}, "executions", run, "nodes", id.Node, "visits", strconv.Itoa(id.Visit)))
}

// Runs returns a page of runs.
func (c *Client) Runs(ctx context.Context, filter runs.Filter) (*wire.List[runs.Summary], error) {
	query := fields{"workflow": filter.Workflow, "status": string(filter.Status), "after": filter.After, "limit": strconv.Itoa(filter.Limit)}
	return call[wire.List[runs.Summary]](ctx, c, get(query, "executions"))
}

// Events returns the events after a seq, waiting up to wait for the first.
func (c *Client) Events(ctx context.Context, id string, after int, wait time.Duration) (*wire.List[runs.Event], error) {
	return call[wire.List[runs.Event]](ctx, c, get(fields{"after": strconv.Itoa(after), "wait": seconds(wait)}, "executions", id, "events"))
}

// Respond answers a wait. Actor may be empty.
func (c *Client) Respond(ctx context.Context, id, node, actor string, body wire.Respond) (*runs.View, error) {
	return call[runs.View](ctx, c, post(body, actorHeader(actor), "executions", id, "nodes", node, "respond"))
}

// Control resumes, stops, retries or forks a run. Actor may be empty.
func (c *Client) Control(ctx context.Context, id, verb, actor string, body any) (*runs.View, error) {
	return call[runs.View](ctx, c, post(body, actorHeader(actor), "executions", id, verb))
}

// Revive gives a run an execution if it should have one, and does nothing else.
func (c *Client) Revive(ctx context.Context, id string) (*runs.View, error) {
	return c.Control(ctx, id, "revive", "", nil)
}

// StopAll stops a workflow's open runs. Actor may be empty.
func (c *Client) StopAll(ctx context.Context, name, actor string, body wire.Stop) (*wire.Stopped, error) {
	return call[wire.Stopped](ctx, c, post(body, actorHeader(actor), "workflows", name, "stop"))
}

// Apply replaces the workspace's file, unless it is a dry run.
func (c *Client) Apply(ctx context.Context, config json.RawMessage, dryRun bool) (*wire.Applied, error) {
	query := fields{"dry_run": strconv.FormatBool(dryRun)}
	return call[wire.Applied](ctx, c, request{method: http.MethodPut, path: []string{"workspace"}, query: query, body: config})
}

// Upload stores a file, in parts if one request cannot carry it.
func (c *Client) Upload(ctx context.Context, name string, data []byte) (*files.File, error) {
	const partBytes = wire.MaxBody - 1
	if len(data) <= partBytes {
		headers := fields{"Content-Type": "application/octet-stream"}
		return call[files.File](ctx, c, request{method: http.MethodPost, path: []string{"files"}, query: fields{"name": name}, headers: headers, body: data})
	}
	whole := wire.JoinFiles{Name: name}
	for chunk := range slices.Chunk(data, partBytes) {
		part, err := c.Upload(ctx, "part", chunk)
		if err != nil {
			return nil, err
		}
		whole.Parts = append(whole.Parts, part.ID)
	}
	return call[files.File](ctx, c, post(whole, nil, "files", "joined"))
}

// TestTools tests the connection to the named servers, or to all.
func (c *Client) TestTools(ctx context.Context, servers []string, configPath string) (*wire.List[toolport.Report], error) {
	return call[wire.List[toolport.Report]](ctx, c, post(wire.TestTools{Servers: servers}, configHeader(configPath), "tools", "test"))
}

// Budgets returns the state of this month's budgets.
func (c *Client) Budgets(ctx context.Context, configPath string) (*wire.List[runs.MonthView], error) {
	return call[wire.List[runs.MonthView]](ctx, c, request{method: http.MethodGet, path: []string{"budgets"}, headers: configHeader(configPath)})
}
