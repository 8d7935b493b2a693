package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
)

// details is what events say, whatever their type.
type details struct {
	Visit                        int
	Type, Port, Kind, Target     string
	State, Reason, Actor, Action string
	Milliseconds                 int64 `json:"duration_ms"`
	Usage                        runs.Usage
	Error                        *fault.Error
}

// showProgress shows an event as it happens, in one line.
func (a *app) showProgress(event runs.Event) {
	var d details
	convert(event.Data, &d)
	took := shortDuration(time.Duration(d.Milliseconds) * time.Millisecond)
	line := func(mark string, parts ...string) {
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		a.note("%s %-16s %s", mark, stepName(event.Node, d.Visit), oneLine(strings.Join(parts, ", ")))
	}
	switch event.Type {
	case runs.NodeStarted:
		if kind := nodes.Lookup(d.Type); kind != nil && kind.CallsOut {
			line("▸", d.Type+" started")
		}
	case runs.CallFinished:
		if d.Error != nil {
			line(" ", d.Target+": "+d.Error.Message)
		} else if d.Kind != "discovery" && d.State == string(runs.CallDone) {
			line(" ", d.Target, took, spent(d.Usage))
		}
	case runs.NodeCompleted:
		line("✓", took, spent(d.Usage), via(d.Port))
	case runs.NodeFailed:
		line("✗", took, spent(d.Usage), d.Error.Code, via(d.Port))
	case runs.NodeWaiting:
		line("?", "waiting: "+d.Reason)
	case runs.NodeAnswered:
		line(" ", d.Action+" by "+d.Actor)
	case runs.ExecutionRecovered:
		a.note("Recovered; finished work is not repeated.")
	}
}

func stepName(node string, visit int) string {
	if visit > 1 {
		return fmt.Sprintf("%s (%d)", node, visit)
	}
	return node
}

func via(port string) string {
	if port == "" || port == nodes.PortOut {
		return ""
	}
	return "→ " + port
}

func spent(usage runs.Usage) string {
	if usage == (runs.Usage{}) {
		return ""
	}
	return fmt.Sprintf("%d tokens, %s", usage.InputTokens+usage.OutputTokens, cost(usage))
}

func cost(usage runs.Usage) string {
	if usage.Unpriced {
		return usage.Cost.String() + " + unpriced"
	}
	return usage.Cost.String()
}
