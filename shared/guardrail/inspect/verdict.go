package inspect

import (
	"maps"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/nodes"
)

// The codes with which a guardrail fails a node.
const (
	BlockedCode = "guardrail_blocked"
	FailedCode  = "guardrail_failed"
)

// The outcomes.
const (
	Passed   = "passed"
	Warned   = "warned"
	Redacted = "redacted"
	Blocked  = "blocked"
	// Failed means that its judge or its function gave no verdict.
	Failed = "failed"
)

// Verdict is what one guardrail made of one value. It holds nothing of the value.
type Verdict struct {
	Rail nodes.Guardrail
	Side nodes.Side
	// Index is the guardrail's place in its list.
	Index   int
	Outcome string
	// Found counts what was found, by kind.
	Found map[string]int
	// Part is set for what is checked apart from the rest, such as attachments. Cause is the code of a failure.
	Part, Cause string
}

// VerdictOf applies a guardrail's mode to what it has found.
func VerdictOf(rail nodes.Guardrail, side nodes.Side, index int, found map[string]int) Verdict {
	verdict := Verdict{Rail: rail, Side: side, Index: index, Outcome: Passed, Found: found}
	if len(found) > 0 {
		verdict.Outcome = map[string]string{nodes.ModeBlock: Blocked, nodes.ModeRedact: Redacted, nodes.ModeWarn: Warned}[rail.Mode]
	}
	return verdict
}

// KeepsBack reports whether the value does not go on as it was.
func (v Verdict) KeepsBack() bool { return v.Outcome != Passed && v.Rail.Mode != nodes.ModeWarn }

// Verdicts are in the order in which they were given.
type Verdicts []Verdict

// Redact reports whether any has changed the value.
func (v Verdicts) Redact() bool {
	return slices.ContainsFunc(v, func(verdict Verdict) bool { return verdict.Outcome == Redacted })
}

// Block returns the fault of the one that blocks, or nil.
func (v Verdicts) Block() *fault.Error {
	for _, verdict := range v {
		if verdict.Outcome != Blocked {
			continue
		}
		kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(verdict.Found)), func(kind string) bool { return kind == verdict.Rail.Name })
		return fault.New(fault.Validation, BlockedCode, "the guardrail %s blocked the %s%s", verdict.Rail.Name, verdict.Side,
			strings.TrimSuffix("; it found "+strings.Join(kinds, ", "), "; it found "))
	}
	return nil
}
