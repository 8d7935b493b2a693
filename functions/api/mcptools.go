package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"

	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
)

// The three forms of a tool's name start differently, so none can take another's.
const (
	getRunTool   = "get_run"
	plainPrefix  = "run_"
	hashedPrefix = "run-"
)

// toolNameOf is a name that every model's provider accepts: up to 64 characters, and no dot.
func toolNameOf(workflow string) string {
	const longest = 64
	if name := plainPrefix + workflow; len(name) <= longest && !strings.Contains(name, ".") {
		return name
	}
	return fmt.Sprintf("%s%.39s-%.20s", hashedPrefix, strings.ReplaceAll(workflow, ".", "_"), jsonvalue.Hash(workflow))
}

// workflowTool is a version of a workflow, as a tool.
type workflowTool struct {
	mcp.Tool
	workflow string
	// wraps is set if the input is the argument "input", and takesAny if the workflow has no schema.
	wraps, takesAny bool
	labels          []string
}

func newWorkflowTool(version *versions.Loaded) (*workflowTool, error) {
	takes := &nodes.WorkflowTool{Takes: version.InputSchema()}
	t := &workflowTool{workflow: version.Name, takesAny: takes.Takes.Schema == nil, labels: version.Scope}
	t.wraps = t.takesAny || takes.Wraps() || len(t.labels) > 0
	source := takes.Parameters()
	if t.takesAny {
		source = json.RawMessage(`{"properties":{"input":{"description":"Plain text, or a JSON object.","anyOf":[{"type":"string"},{"type":"object"}]}}}`)
	} else if t.wraps {
		source = takes.Wrapped()
	}
	var schema map[string]any
	if err := jsonvalue.DecodeInto(source, &schema); err != nil {
		return nil, err
	}
	// A client refuses the whole list for one schema that does not say that it is an object, or has true or false for a property.
	schema["type"] = "object"
	properties, _ := schema["properties"].(map[string]any)
	for name, property := range properties {
		if allowed, isBool := property.(bool); isBool && allowed {
			properties[name] = map[string]any{}
		} else if isBool {
			properties[name] = map[string]any{"not": map[string]any{}}
		}
	}
	if len(t.labels) > 0 {
		required, _ := schema["required"].([]any)
		schema["required"], properties["scope"] = append(required, "scope"), map[string]any{
			"type": "object", "description": "The labels that the run is started with.", "required": t.labels,
			"properties": textProperties(t.labels), "additionalProperties": map[string]any{"type": "string"},
		}
	}
	description := cmp.Or(version.Description, "Runs the workflow "+version.Name+", and returns its output.")
	t.Tool = mcp.NewToolWithRawSchema(toolNameOf(version.Name), description, json.RawMessage(jsonvalue.Text(schema)))
	t.Annotations.Title = version.Name
	return t, nil
}

func textProperties(names []string) map[string]any {
	properties := map[string]any{}
	for _, name := range names {
		properties[name] = map[string]any{"type": "string"}
	}
	return properties
}

// read returns the run's input and scope.
func (t *workflowTool) read(arguments map[string]any) (input any, scope map[string]string, _ error) {
	if rest := maps.Clone(arguments); len(t.labels) > 0 {
		if jsonvalue.DecodeInto([]byte(jsonvalue.Text(rest["scope"])), &scope) != nil {
			return nil, nil, fault.New(fault.Validation, "invalid_scope", "scope must be an object of texts, with %s", strings.Join(t.labels, ", "))
		}
		delete(rest, "scope")
		arguments = rest
	}
	switch input, given := arguments["input"]; {
	case t.wraps && given && len(arguments) == 1:
		return input, scope, nil
	case !t.wraps || t.takesAny:
		return arguments, scope, nil
	}
	return nil, nil, fault.New(fault.Validation, "invalid_input", "give all of the workflow's input as the argument input")
}

// toolCatalogue finds the tools of a workspace.
type toolCatalogue struct {
	versions *versions.Service
	// known never goes stale, since a version never changes.
	known *lru.Cache[versionKey, *workflowTool]
}

type versionKey struct {
	workspace, workflow string
	number              int
}

func newToolCatalogue(saved *versions.Service) *toolCatalogue {
	known, _ := lru.New[versionKey, *workflowTool](4096) // fails only for a size below 1
	return &toolCatalogue{saved, known}
}

func (c *toolCatalogue) toolOf(ctx context.Context, workspace string, head *versions.Head) (*workflowTool, error) {
	key := versionKey{workspace, head.Name, head.Active}
	if tool, found := c.known.Get(key); found {
		return tool, nil
	}
	version, err := c.versions.Load(ctx, workspace, head.Name, head.Active)
	if err != nil {
		return nil, err
	}
	tool, err := newWorkflowTool(version)
	if err == nil {
		c.known.Add(key, tool)
	}
	return tool, err
}

// active returns the first so many active workflows behind a name, or for 0 all.
func (c *toolCatalogue) active(ctx context.Context, workspace, after string, limit int) (active []*versions.Head, _ error) {
	for {
		heads, next, err := c.versions.In(workspace).Heads(ctx, after, limit)
		active = append(active, slices.DeleteFunc(heads, func(head *versions.Head) bool { return head.Active == 0 })...)
		if after = next; limit > 0 && len(active) >= limit {
			return active[:limit], err
		} else if next == "" {
			return active, err
		}
	}
}

var errCursor = errors.New("the cursor is not one that this server gave")

// page returns the tools that the caller may call. The cursor is a workflow's name.
func (c *toolCatalogue) page(ctx context.Context, caller auth.Principal, cursor string) (tools []mcp.Tool, next string, _ error) {
	const size, atOnce = 500, 16 // a page is large, since many clients read only the first
	if cursor == "" {
		tools = append(tools, getRun)
	} else if !workflow.NamePattern.MatchString(cursor) {
		return nil, "", errCursor
	}
	if !caller.May(auth.Run) {
		return []mcp.Tool{getRun}, "", nil
	}
	heads, err := c.active(ctx, caller.Workspace, cursor, size+1)
	if err != nil {
		return nil, "", err
	}
	if len(heads) > size {
		heads, next = heads[:size], heads[size-1].Name
	}
	var group errgroup.Group
	group.SetLimit(atOnce)
	found := make([]mcp.Tool, len(heads))
	for i, head := range heads {
		group.Go(func() error {
			tool, err := c.toolOf(ctx, caller.Workspace, head)
			if err == nil {
				found[i] = tool.Tool
			}
			return err
		})
	}
	err = group.Wait()
	return append(found, tools...), next, err
}

// find returns the tool with a name, or nil.
func (c *toolCatalogue) find(ctx context.Context, workspace, name string) (_ *workflowTool, err error) {
	var heads []*versions.Head
	if plain, isPlain := strings.CutPrefix(name, plainPrefix); isPlain && workflow.NamePattern.MatchString(plain) {
		var head *versions.Head
		if head, err = c.versions.Head(ctx, workspace, plain); fault.Is(err, "not_found") {
			return nil, nil
		}
		heads = append(heads, head)
	} else if strings.HasPrefix(name, hashedPrefix) {
		heads, err = c.active(ctx, workspace, "", 0)
	}
	for i := 0; i < len(heads) && err == nil; i++ {
		if heads[i].Active != 0 && toolNameOf(heads[i].Name) == name {
			return c.toolOf(ctx, workspace, heads[i])
		}
	}
	return nil, err
}
