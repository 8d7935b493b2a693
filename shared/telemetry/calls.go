package telemetry

import (
	"cmp"
	"context"
	"strings"

	trace "go.opentelemetry.io/proto/otlp/trace/v1"

	"agentforge/shared/fault"
	"agentforge/shared/model"
	"agentforge/shared/money"
	"agentforge/shared/runs"
	"agentforge/shared/tools/toolport"
)

// providerNames has those that the conventions call otherwise than we do.
var providerNames = map[string]string{"google": "gcp.gemini", "gemini": "gcp.gemini"}

func (t *Trace) describeCall(ctx context.Context, d *draft) {
	call := d.call
	d.set("agentforge.call.kind", call.Kind)
	d.set("agentforge.call.attempt", call.Attempt)
	d.flag("agentforge.call.cached", call.Cached)
	d.flag("agentforge.call.writes", call.Writes)
	d.flag("agentforge.call.unmetered", call.Unmetered)
	state := call.State
	switch d.failure = call.Error; {
	case d.closing == nil || state == runs.CallIntended:
		state = runs.CallState(runs.StepCancelled)
	case d.failure != nil:
	case state == runs.CallUnknown:
		d.failure = fault.New(fault.Fatal, string(runs.ReasonOutcomeUnknown), "the call may or may not have had its effect")
	case state == runs.CallLost && call.Result.Len() == 0:
		d.failure = fault.New(fault.Transient, "interrupted", "the call was given up, or its process died")
	}
	d.set(outcome, string(state))
	switch call.Kind {
	case runs.KindModel:
		t.describeChat(ctx, d)
	case runs.KindTool, runs.KindWorkflow:
		t.describeTool(ctx, d)
	default:
		d.name = call.Kind + " " + call.Target
		t.capture(ctx, d, input, call.Arguments)
		if call.Kind != runs.KindDiscovery { // every run would repeat the tools' schemas
			t.capture(ctx, d, output, call.Result)
		}
	}
	if call.Usage != (runs.Usage{}) {
		describeUsage(d, call.Usage)
	}
}

func (t *Trace) describeChat(ctx context.Context, d *draft) {
	provider, name, _ := strings.Cut(d.call.Target, "/")
	d.operate("chat", name, "generation")
	d.kind = trace.Span_SPAN_KIND_CLIENT
	d.set("gen_ai.provider.name", cmp.Or(providerNames[provider], provider))
	d.set("gen_ai.request.model", name)
	if d.call.MaxTokens > 0 {
		d.set("gen_ai.request.max_tokens", d.call.MaxTokens)
	}
	var reply *model.Reply
	if t.decode(ctx, d.call.Result, &reply); reply != nil {
		d.set("gen_ai.response.finish_reasons", []string{finishReason(reply)})
	}
	t.captureChat(ctx, d, reply)
}

func finishReason(reply *model.Reply) string {
	switch {
	case reply.Stop == model.Finished && len(reply.ToolCalls) > 0:
		return "tool_call"
	case reply.Stop == model.Finished:
		return "stop"
	case reply.Stop == model.CutOff:
		return "length"
	case reply.Stop == model.Refused:
		return "content_filter"
	}
	return string(reply.Stop)
}

func (t *Trace) describeTool(ctx context.Context, d *draft) {
	d.operate("execute_tool", d.call.Target, "tool")
	d.set("gen_ai.tool.name", d.call.Target)
	t.capture(ctx, d, toolArguments, d.call.Arguments)
	var result *toolport.Result
	if t.decode(ctx, d.call.Result, &result); result == nil || d.closing == nil {
		return
	}
	if t.captureValue(d, toolResult, result.Value()); result.IsError && d.failure == nil {
		d.failure = fault.New(fault.Fatal, "tool_failed", "%s", result.Text)
	}
}

func describeUsage(d *draft, usage runs.Usage) {
	d.set("gen_ai.usage.input_tokens", usage.InputTokens)
	d.set("gen_ai.usage.output_tokens", usage.OutputTokens)
	// Langfuse adds up its details, so there no part may lie inside another.
	details := map[string]int64{"input": usage.InputTokens - usage.CachedInputTokens, "output": usage.OutputTokens - usage.ReasoningTokens}
	if tokens := usage.CachedInputTokens; tokens > 0 {
		d.set("gen_ai.usage.cache_read.input_tokens", tokens)
		details["input_cached_tokens"] = tokens
	}
	if tokens := usage.ReasoningTokens; tokens > 0 {
		d.set("gen_ai.usage.reasoning.output_tokens", tokens)
		details["output_reasoning_tokens"] = tokens
	}
	d.set("langfuse.observation.usage_details", details)
	if d.flag("agentforge.unpriced", usage.Unpriced); !usage.Unpriced {
		d.set("gen_ai.usage.cost", dollars(usage.Cost))
		d.set("agentforge.cost_nano_usd", int64(usage.Cost))
		d.set("langfuse.observation.cost_details", map[string]money.USD{"total": usage.Cost})
	}
}

func dollars(amount money.USD) float64 { return float64(amount) / float64(money.Dollar) }
