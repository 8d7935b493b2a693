package runs

import (
	"context"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/guardrail/inspect"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/nodes"
	"agentforge/shared/versions"
)

// GuardrailVerdict is the type of the event of a verdict.
const GuardrailVerdict = "guardrail_verdict"

// KindGuardrail is the kind of a call of a guardrail's judge or endpoint. It is no turn of the step's own model.
const KindGuardrail = "guardrail"

// Announce writes the event of a verdict.
func (c *Change) Announce(step StepID, verdict inspect.Verdict) {
	rail := verdict.Rail
	data := Data{"guardrail": rail.Name, "type": rail.Type, "mode": rail.Mode, "side": verdict.Side, "verdict": verdict.Outcome}
	if len(verdict.Found) > 0 {
		data["found"] = verdict.Found
	}
	for key, text := range map[string]string{"part": verdict.Part, "cause": verdict.Cause} {
		if text != "" {
			data[key] = text
		}
	}
	c.Emit(GuardrailVerdict, step, data)
}

// Guarding is what a workflow's input guardrails did before the run was saved.
type Guarding struct {
	Redacted bool `json:"redacted,omitempty"`
	// Blocked is the fault with which the input step fails. The run then has neither input nor context.
	Blocked *fault.Error `json:"blocked,omitempty"`
}

// guardedInput is an order's input and context as they may be stored.
type guardedInput struct {
	Guarding
	input, context any
	step           StepID
	verdicts       inspect.Verdicts
}

// forked is what a fork's input has been through.
type forked struct {
	Guarding
	version *versions.Loaded
}

// guardOrder applies the input guardrails that need no call. The others are the input step's.
func guardOrder(order Order, version *versions.Loaded) (guardedInput, error) {
	guarded := guardedInput{input: order.Input, context: order.Context, step: StepID{Node: version.OfType(nodes.InputType)[0].ID, Visit: 1}}
	if from := order.forked; from != nil {
		if guarded.Guarding = from.Guarding; from.Blocked != nil {
			return guarded, fault.New(fault.Validation, "invalid_request", "a guardrail blocked this run's input, so it was not kept; start a new run")
		}
		if inputGuardrails(from.version) == inputGuardrails(version) {
			return guarded, nil
		}
	}
	if len(version.Guardrails.Input) == 0 {
		return guarded, nil
	}
	plain, err := inspect.Plain(inspect.Subject{"input": order.Input, "context": order.Context})
	if err != nil {
		return guarded, err
	}
	plain, guarded.verdicts = inspect.Apply(version.Guardrails, nodes.WayIn, plain, nil)
	guarded.input, guarded.context = plain["input"], plain["context"]
	guarded.Redacted, guarded.Blocked = guarded.Redacted || guarded.verdicts.Redact(), guarded.verdicts.Block()
	return guarded, nil
}

func inputGuardrails(version *versions.Loaded) string {
	if all := version.Written.Get("guardrails"); all != nil && all.Get("input") != nil {
		return jsonvalue.Hash(all.Get("input").Value())
	}
	return ""
}

// checkOrderInput holds the input to its schema as it was sent, since a mark need not fit where the value did.
func (s *Service) checkOrderInput(ctx context.Context, order Order, version *versions.Loaded) error {
	schema := version.InputSchema()
	if from := order.forked; from != nil && (from.Redacted || from.Blocked != nil) && sameSchema(from.version.InputSchema(), schema) {
		return nil // it fitted before it was redacted
	}
	err := s.CheckInput(ctx, order.Workspace, schema, order.Input, "the input")
	// The message quotes values, and a trigger logs it.
	if refusal := fault.As(err); refusal != nil {
		refusal.Message = inspect.Scrub(version.Guardrails, refusal.Message)
	}
	return err
}

func sameSchema(a, b nodes.Schema) bool {
	return a.Schema != nil && b.Schema != nil && string(a.JSON) == string(b.JSON)
}

// announce writes the verdicts with the run, and so once.
func (g guardedInput) announce(c *Change) {
	for _, verdict := range g.verdicts {
		c.Announce(g.step, verdict)
	}
}

// withholds reports whether a call may hold an answer that the step's output guardrails have not let through as it is.
func (s *Step) withholds(call *Call, spec nodes.Spec) bool {
	wrapping, sides := nodes.WrappingOf(spec)
	if len(sides) == 0 || sides[len(sides)-1] != nodes.WayOut || !wrapping.Guardrails.Enforce(nodes.WayOut) {
		return false
	}
	current := s.Cleared && call.State == CallDone && strings.HasPrefix(call.Name, s.Named(""))
	return !current && (call.Kind == KindModel || call.Kind == KindGuardrail || call.Kind == KindFunction)
}

// withhold leaves of a call's values only the tools that a model asked for.
func (v *CallView) withhold() {
	var turn struct {
		ToolCalls []any `json:"tool_calls,omitempty"`
	}
	result := v.Result
	v.Arguments, v.Result, v.Withheld = nil, nil, true
	if v.Kind == KindModel && jsonvalue.DecodeInto(result, &turn) == nil {
		v.Result, _ = jsonvalue.Encode(turn) // it came from JSON
	}
}

// rejectedByGuardrail returns the call whose result would only fail a guardrail again: an answer
// that it blocked, if nothing was built on that, or a check that gave no verdict.
func rejectedByGuardrail(failure *fault.Error, journal []*Call) *Call {
	for i, call := range slices.Backward(journal) {
		switch isCheck := call.Kind == KindGuardrail || call.Kind == KindFunction; {
		case failure == nil:
		case failure.Code == inspect.FailedCode && isCheck && i == len(journal)-1:
			return call
		case isCheck:
			continue
		case failure.Code == inspect.BlockedCode && call.Kind == KindModel:
			return call
		}
		break
	}
	return nil
}
