package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentforge/shared/guardrail/inspect"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
)

// inputWasBlocked reports whether a retry would only be blocked again.
func inputWasBlocked(run *runs.View) bool {
	return slices.ContainsFunc(run.Steps, func(step runs.StepView) bool {
		return step.Type == nodes.InputType.Name && step.Error != nil && step.Error.Code == inspect.BlockedCode
	})
}

// verdictDetails is what the event of a guardrail's verdict says.
type verdictDetails struct {
	Guardrail, Side, Part, Verdict, Cause string
	Found                                 map[string]int
}

func (d verdictDetails) verdictText() string {
	var found []string
	for _, kind := range slices.Sorted(maps.Keys(d.Found)) {
		found = append(found, kind+wordIf(d.Found[kind] > 1, fmt.Sprintf(" ×%d", d.Found[kind])))
	}
	return fmt.Sprintf("guardrail %s on %s: %s (%s)", d.Guardrail, cmp.Or(d.Part, d.Side), d.Verdict, cmp.Or(d.Cause, strings.Join(found, ", ")))
}
