// Package script reads scripted replies, which stand in for models and tools
// in tests and in a first run without a key.
package script

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/workflow"
)

// Incomplete is the code for a call that a script has no replies to.
const Incomplete = "script_incomplete"

// GuardrailServer is what the judges of guardrails are scripted under: each as a tool of it, by the guardrail's name.
const GuardrailServer = "guardrail"

// Script holds replies in the order in which a node asks for them. The last of a list repeats.
type Script struct {
	// Models holds the replies for each node that asks a model: by its id, or by a label such as workers[2] or summary/draft.
	Models map[string][]ModelReply `json:"models" doc:"The replies of models, in order, by a node's id or a step's name. The last repeats."`
	// Tools holds the replies of each tool, by server.tool, or for one node by its label, a colon and that.
	Tools map[string][]ToolReply `json:"tools" doc:"The replies of tools, in order, by server.tool or STEP:server.tool. The last repeats."`
	// LiveTools are really called. No other tool is.
	LiveTools []nodes.ToolRef `json:"live_tools" doc:"The tools that are really called."`
}

// Timing is what any reply may have.
type Timing struct {
	At           finding.Position
	DelaySeconds float64 `json:"delay_seconds" max:"840" doc:"How long the reply takes."`
	// Fail makes the call itself fail, as a provider or server might.
	Fail string `json:"fail" enum:"rate_limit,timeout,service_unavailable" doc:"Makes the call itself fail, as a provider or a server might."`
}

// ModelReply is one turn of a model.
type ModelReply struct {
	Timing
	Text      string         `json:"text" doc:"What the model says."`
	Reasoning string         `json:"reasoning" doc:"What it thinks first."`
	JSON      *document.Node `json:"json" doc:"Its answer, where a schema is asked for."`
	ToolCalls []struct {
		Tool      nodes.ToolRef  `json:"tool" required:"name it as server.tool" doc:"The tool, as server.tool."`
		Arguments *document.Node `json:"arguments" doc:"The call's arguments."`
	} `json:"tool_calls" doc:"The tools that it calls."`
	InputTokens  int64 `json:"input_tokens" doc:"The tokens that the call is said to have read."`
	OutputTokens int64 `json:"output_tokens" doc:"The tokens that the call is said to have written."`
}

// ToolReply is one answer of a tool.
type ToolReply struct {
	Timing
	Result any `json:"result" doc:"What the tool returns."`
	// Error is a tool's own report that it failed.
	Error string `json:"error" doc:"The tool's own report that it failed."`
}

// Parse reads a script. If it is given the workflow, it checks the node ids too.
func Parse(name string, data []byte, target *workflow.Workflow) (*Script, finding.List) {
	report, script := finding.NewReport(), &Script{}
	root := document.Parse(name, data, report)
	if root == nil {
		return script, report.List()
	}
	document.Decoder{Report: report}.Fields("the script", root, script)
	if models := root.Get("models"); models != nil && target != nil {
		for _, field := range models.Fields {
			id, _, _ := strings.Cut(path.Base(field.Key), "[")
			if ids := target.AllIDs(); !slices.Contains(ids, id) {
				report.Error(field.At, "unknown_node", fmt.Sprintf("the script has replies for %q, which is not a node", field.Key),
					finding.Suggest(id, ids))
			}
		}
	}
	return script, report.List()
}

// IsLive reports whether the tool is really called. Without a script, every tool is.
func (s *Script) IsLive(tool nodes.ToolRef) bool {
	return s == nil || (s.Tools[tool.String()] == nil && s.ReachesLive(tool))
}

// StandsIn reports whether the script has replies for a node's calls of a tool.
func (s *Script) StandsIn(label string, tool nodes.ToolRef) bool {
	return s != nil && (s.Tools[tool.String()] != nil || s.Tools[label+":"+tool.String()] != nil)
}

// ReachesLive reports whether any tool that ref stands for may be really called.
func (s *Script) ReachesLive(ref nodes.ToolRef) bool {
	return s == nil || slices.ContainsFunc(s.LiveTools, func(live nodes.ToolRef) bool {
		return live.Server == ref.Server && (live.Name == ref.Name || live.Name == nodes.AllTools || ref.Name == nodes.AllTools)
	})
}

// Model plays the reply to a node's call of its model; earlier is how many it has had.
func (s *Script) Model(ctx context.Context, label, node string, earlier int) (ModelReply, error) {
	if s.Models[label] != nil {
		node = label
	}
	return play(ctx, s.Models[node], earlier, "models."+node)
}

// Tool plays the reply to a node's call of a tool.
func (s *Script) Tool(ctx context.Context, label string, tool nodes.ToolRef, earlier int) (ToolReply, error) {
	key := tool.String()
	if own := label + ":" + key; s.Tools[own] != nil {
		key = own
	}
	return play(ctx, s.Tools[key], earlier, "tools."+key)
}

func play[R interface{ play(context.Context) error }](ctx context.Context, replies []R, earlier int, key string) (reply R, err error) {
	if len(replies) == 0 {
		return reply, fault.New(fault.Fatal, Incomplete, "the run is scripted, and the script has no replies under %s", key)
	}
	reply = replies[min(earlier, len(replies)-1)]
	return reply, reply.play(ctx)
}

func (t Timing) play(ctx context.Context) error {
	select {
	case <-time.After(time.Duration(t.DelaySeconds * float64(time.Second))):
	case <-ctx.Done():
		return ctx.Err()
	}
	if t.Fail == "" {
		return nil
	}
	failure := fault.New(fault.Transient, t.Fail, "scripted failure: %s", t.Fail)
	failure.MayHaveActed = t.Fail == fault.Timeout
	return failure
}
