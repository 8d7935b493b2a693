// Package tools calls the workspace's tools for a step, through its journal.
// Tool nodes and agents share it, so both give the same guarantees.
package tools

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/schema"
	"agentforge/shared/step"
	"agentforge/shared/tools/mcpclient"
	"agentforge/shared/workspace"
)

// InvalidArguments is the code of a call that was not made, because the tool's schema refuses it.
const InvalidArguments = "invalid_arguments"

// Box is one step's access to tools.
type Box struct {
	Step *step.Step
	Pool *mcpclient.Pool
}

// Definition is a tool and what its server says of it.
type Definition struct {
	Server string `json:"server"`
	mcpclient.Tool
}

// Ref names the tool.
func (d Definition) Ref() nodes.ToolRef { return nodes.ToolRef{Server: d.Server, Name: d.Name} }

// Registered returns what the workspace says of a tool.
func (b Box) Registered(tool nodes.ToolRef) workspace.Tool {
	return b.Step.Config.Servers[tool.Server].Tools[tool.Name]
}

// Describe resolves a list of tools. The answer is journalled, so a step
// that is resumed offers its model the same tools, whatever the servers now say.
func (b Box) Describe(ctx context.Context, wanted []nodes.ToolRef) (definitions []Definition, err error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	err = b.Step.Call(ctx, step.Call{
		Name: "tools", Kind: "discovery", Target: "the list of tools", Repeatable: true,
		Do: func(ctx context.Context, _ step.Attempt) (step.Outcome, error) {
			found, err := b.describe(ctx, wanted)
			return step.Outcome{Result: found}, err
		},
	}, &definitions)
	return definitions, err
}

func (b Box) describe(ctx context.Context, wanted []nodes.ToolRef) ([]Definition, error) {
	var found []Definition
	offered := map[string][]mcpclient.Tool{}
	for _, ref := range wanted {
		matches := b.scripted(ref)
		if b.Step.Script.ReachesLive(ref) {
			if offered[ref.Server] == nil {
				connection, err := b.connect(ctx, ref.Server)
				if err != nil {
					return nil, err
				}
				if offered[ref.Server], err = connection.Tools(ctx); err != nil {
					return nil, err
				}
			}
			live, err := choose(offered[ref.Server], ref)
			if err != nil {
				return nil, err
			}
			matches = append(live, matches...)
		}
		for _, tool := range matches {
			if !slices.ContainsFunc(found, func(d Definition) bool { return d.Server == ref.Server && d.Name == tool.Name }) {
				found = append(found, Definition{ref.Server, tool})
			}
		}
	}
	return found, nil
}

// scripted lists the tools that a script stands in for. They take any arguments.
func (b Box) scripted(ref nodes.ToolRef) []mcpclient.Tool {
	if b.Step.Script == nil {
		return nil
	}
	if ref.Name != nodes.AllTools {
		return []mcpclient.Tool{{Name: ref.Name}}
	}
	var tools []mcpclient.Tool
	for _, qualified := range slices.Sorted(maps.Keys(b.Step.Script.Tools)) {
		if name, ofServer := strings.CutPrefix(qualified, ref.Server+"."); ofServer {
			tools = append(tools, mcpclient.Tool{Name: name})
		}
	}
	return tools
}

func choose(offered []mcpclient.Tool, ref nodes.ToolRef) ([]mcpclient.Tool, error) {
	if ref.Name == nodes.AllTools {
		return slices.Clone(offered), nil
	}
	var names []string
	for _, tool := range offered {
		if tool.Name == ref.Name {
			return []mcpclient.Tool{tool}, nil
		}
		names = append(names, tool.Name)
	}
	return nil, fault.New(fault.Fatal, "tool_not_found", "the server %s has no tool %q; %s", ref.Server, ref.Name, finding.Suggest(ref.Name, names))
}

// Call calls a tool at most once for this name, unless it is safe to repeat or a person says so.
func (b Box) Call(ctx context.Context, name string, tool nodes.ToolRef, arguments map[string]any) (result mcpclient.Result, err error) {
	registered := b.Registered(tool)
	call := step.Call{
		Name: name, Kind: "tool", Target: tool.String(), Arguments: arguments,
		Writes: !registered.ReadOnly(), Repeatable: registered.Repeatable(),
		Given: func(value any) any { return resultOf(value) },
		Do:    func(ctx context.Context, _ step.Attempt) (step.Outcome, error) { return b.play(ctx, tool) },
	}
	if b.Step.Script.IsLive(tool) {
		var connection *mcpclient.Connection
		call.Prepare = func(ctx context.Context) (err error) {
			if connection, err = b.connect(ctx, tool.Server); err != nil {
				return err
			}
			return checkArguments(ctx, connection, tool, arguments)
		}
		call.Do = func(ctx context.Context, attempt step.Attempt) (step.Outcome, error) {
			answer, err := connection.Call(ctx, tool.Name, arguments, attempt.IdempotencyKey)
			return step.Outcome{Result: answer}, err
		}
	}
	err = b.Step.Call(ctx, call, &result)
	return result, err
}

// checkArguments asks the server each time. That also proves the session
// alive, so a server that restarted is noticed before a write, not during it.
func checkArguments(ctx context.Context, connection *mcpclient.Connection, ref nodes.ToolRef, arguments map[string]any) error {
	offered, err := connection.Tools(ctx)
	if err != nil {
		return err
	}
	tool, err := choose(offered, ref)
	if err != nil {
		return err
	}
	// A schema that we cannot compile is left to the server to enforce.
	if accepts, err := schema.Compile(tool[0].Schema); err == nil {
		return nodes.Schema{Schema: accepts}.Require(arguments, InvalidArguments, "the call of "+ref.String())
	}
	return nil
}

func (b Box) play(ctx context.Context, tool nodes.ToolRef) (step.Outcome, error) {
	earlier, err := b.Step.Answered(ctx, tool.String())
	if err != nil {
		return step.Outcome{}, err
	}
	reply, err := b.Step.Script.Tool(ctx, tool, earlier)
	if reply.Error != "" {
		return step.Outcome{Result: mcpclient.Result{Text: reply.Error, IsError: true}}, err
	}
	return step.Outcome{Result: resultOf(reply.Result)}, err
}

func resultOf(value any) mcpclient.Result { return mcpclient.Result{Text: jsonvalue.Text(value)} }

func (b Box) connect(ctx context.Context, name string) (*mcpclient.Connection, error) {
	registered, known := b.Step.Config.Servers[name]
	if !known {
		return nil, fault.New(fault.Fatal, "unknown_server", "the tool server %q is not under mcp_servers in %s", name, workspace.FileName)
	}
	var failure error
	expand := func(text string) string {
		expanded, err := b.Step.Secrets.Expand(text)
		failure = cmp.Or(failure, err)
		return expanded
	}
	server := mcpclient.Server{
		Workspace: b.Step.Workspace(), Name: name, Dir: b.Step.Config.Dir, Command: expand(registered.Command), URL: expand(registered.URL),
	}
	for _, argument := range registered.Args {
		server.Args = append(server.Args, expand(argument))
	}
	var envErr, headersErr error
	server.Env, envErr = b.Step.Secrets.ExpandAll(registered.Env)
	server.Headers, headersErr = b.Step.Secrets.ExpandAll(registered.Headers)
	if err := cmp.Or(failure, envErr, headersErr); err != nil {
		return nil, err
	}
	return b.Pool.Connect(ctx, server)
}
