package api

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"agentforge/shared/auth"
	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
)

// mcpWait is how many seconds a call waits at most. Clients give up after a minute, and would lose the run's id.
const mcpWait = 50

// The fields of a call's _meta. A client's program sets those, where its model sets the arguments.
const (
	contextField        = "agentforge/context"
	idempotencyKeyField = "agentforge/idempotency-key"
)

var getRun = mcp.NewTool(getRunTool,
	mcp.WithDescription("Fetches a run that had not ended: its status, and its output once it has one. It waits a while for a run that is at work."),
	mcp.WithString("run_id", mcp.Required(), mcp.Description("From the result of the tool that started it.")),
	mcp.WithNumber("wait_seconds", mcp.Min(0), mcp.Description("The longest to wait. 0 returns at once.")),
	mcp.WithReadOnlyHintAnnotation(true), mcp.WithDestructiveHintAnnotation(false), mcp.WithIdempotentHintAnnotation(true), mcp.WithOpenWorldHintAnnotation(false),
)

// toolCall is a call's arguments, with exact numbers, and its _meta.
type toolCall struct{ arguments, meta map[string]any }

// runReport is a run as a model needs it.
type runReport struct {
	ID       string          `json:"run_id"`
	Workflow string          `json:"workflow"`
	Status   runs.Status     `json:"status"`
	Output   json.RawMessage `json:"output,omitempty"`
	Error    *fault.Error    `json:"error,omitempty"`
	Waiting  []reportedWait  `json:"waiting,omitempty"`
	Usage    runs.Usage      `json:"usage"`
	// Next tells the model what to do about a run that has not ended.
	Next string `json:"next,omitempty"`
}

type reportedWait struct {
	Node    string      `json:"node"`
	Reason  runs.Reason `json:"reason"`
	Message string      `json:"message,omitempty"`
}

func reportOf(run *runs.View) *runReport {
	report := &runReport{ID: run.ID, Workflow: run.Workflow, Status: run.Status, Error: run.Error, Usage: run.Usage}
	for _, wait := range run.Waiting {
		report.Waiting = append(report.Waiting, reportedWait{wait.Node, wait.Reason, wait.Message})
	}
	switch {
	case run.Status == runs.Completed:
		report.Output = run.Output
	case run.Status.Active():
		report.Next = "The run is still at work. Call " + getRunTool + " with this run_id; do not start it again."
	case !run.Status.Ended():
		report.Next = "The run waits for a person, who cannot answer through these tools. Say so, and later call " + getRunTool + " with this run_id."
	}
	return report
}

// toolHandler gives a refusal as a result, which the model can read and act on.
func toolHandler(meta map[string]any, handle func(context.Context, toolCall) (*runReport, error)) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		call := toolCall{meta: meta}
		if raw := request.Params.RawArguments; len(raw) > 0 && jsonvalue.DecodeInto(raw, &call.arguments) != nil {
			return mcp.NewToolResultError("the arguments are not a JSON object [invalid_request]"), nil
		}
		if call.arguments == nil {
			call.arguments = map[string]any{}
		}
		report, err := handle(ctx, call)
		if err != nil {
			problem := problemOf(ctx, err)
			return mcp.NewToolResultError(fmt.Sprintf("%s [%s]", problem.Detail, problem.Code)), nil
		}
		text := jsonvalue.Text(report)
		result := mcp.NewToolResultStructured(json.RawMessage(text), text)
		result.IsError = report.Status == runs.Failed || report.Status == runs.Cancelled
		return result, nil
	}
}

func (s server) runTool(ctx context.Context, tool *workflowTool, call toolCall) (_ *runReport, err error) {
	caller := principalOf(ctx)
	if err := caller.Require(auth.Run, "starting a run"); err != nil {
		return nil, err
	}
	order := runs.Order{Workspace: caller.Workspace, Workflow: tool.workflow, StartedBy: caller.Name}
	if order.Input, order.Scope, err = tool.read(call.arguments); err != nil {
		return nil, err
	}
	var isObject, isText bool
	order.Context, isObject = call.meta[contextField].(map[string]any)
	order.IdempotencyKey, isText = call.meta[idempotencyKeyField].(string)
	if (!isObject && call.meta[contextField] != nil) || (!isText && call.meta[idempotencyKeyField] != nil) {
		return nil, fault.New(fault.Validation, "invalid_request", "in _meta, %s must be an object and %s a text", contextField, idempotencyKeyField)
	}
	ref, created, err := s.Runs.Start(ctx, order)
	if err != nil && !created {
		return nil, err
	}
	var run *reply[*runs.View]
	if err == nil {
		run, err = s.view(ctx, ref, Waiting{mcpWait})
	}
	if err != nil {
		// The run exists. A model that was told of an error would start a second.
		slog.WarnContext(ctx, "a run was started, but not followed", "run", ref.ID, "error", err)
		return reportOf(&runs.View{Summary: runs.Summary{ID: ref.ID, Workflow: tool.workflow, Status: runs.Queued}}), nil
	}
	return reportOf(run.Body), nil
}

func (s server) fetchRun(ctx context.Context, call toolCall) (*runReport, error) {
	asked := struct {
		ID   string  `json:"run_id"`
		Wait float64 `json:"wait_seconds"`
	}{Wait: mcpWait}
	if err := jsonvalue.DecodeInto([]byte(jsonvalue.Text(call.arguments)), &asked); err != nil || asked.ID == "" || len(asked.ID) > 200 {
		return nil, fault.New(fault.Validation, "invalid_request", "give the run's id as run_id, and a number, if any, as wait_seconds")
	}
	caller := principalOf(ctx)
	ref := runs.Ref{Workspace: caller.Workspace, ID: asked.ID}
	// Without dev, the run may have been left by an agentforge mcp that has since ended.
	if caller.May(auth.TakePart) {
		if err := s.Runs.Revive(ctx, ref); err != nil {
			return nil, err
		}
	}
	run, err := s.view(ctx, ref, Waiting{min(asked.Wait, mcpWait)})
	if err != nil {
		return nil, err
	}
	return reportOf(run.Body), nil
}
