package cli

import (
	"fmt"
	"strings"

	"agentforge/shared/runs"
)

// wordQueue says what a run in line waits for.
func (a *app) wordQueue(queue *runs.QueueView) string {
	var text strings.Builder
	if queue.Reason == runs.AwaitsKey {
		fmt.Fprintf(&text, "Queued: another run has the same %s.", queue.Key)
	} else {
		fmt.Fprintf(&text, "Queued: max_concurrent_runs (%d) is reached.", queue.Limit)
	}
	for _, holder := range queue.Holders {
		switch fmt.Fprintf(&text, "\n  %s ", holder.ID); {
		case holder.Status.Ended():
			text.WriteString("has ended, and has a call in flight")
		case holder.Status.Active():
			text.WriteString("is " + string(holder.Status))
		default:
			text.WriteString("waits for a person: " + a.hint("runs", "show", holder.ID))
		}
	}
	return text.String()
}
