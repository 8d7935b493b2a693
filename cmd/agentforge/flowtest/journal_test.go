package flowtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentforge/shared/runs"
	"agentforge/shared/workspace"
)

func TestTheJournalFindsRepeatedWork(t *testing.T) {
	for history, want := range map[string]string{
		"read intended crash lost intended done":              "",
		"read intended failed crash intended done":            "",
		"write intended crash unknown lost intended done":     "",
		"read intended done crash intended":                   "although its result was stored",
		"read intended crash lost intended lost intended":     "although it was not in flight at the crash",
		"write intended crash lost intended":                  "although it is a write that is not idempotent",
		"write intended crash unknown done intended":          "although its result was stored",
		"write intended crash unknown lost intended intended": "although it is a write that is not idempotent",
	} {
		words, j := strings.Fields(history), newJournal(&workspace.Config{})
		call := runs.Call{CallID: runs.CallID{Step: runs.StepID{Node: "pay", Visit: 1}}, Target: "shop.charge", Access: runs.Access{Server: "shop", Writes: words[0] == "write"}}
		for _, word := range words[1:] {
			if word == "crash" {
				j.crash()
				continue
			}
			if call.State = runs.CallState(word); call.State == runs.CallIntended {
				call.Attempt++
			}
			j.note(&call)
		}
		require.Equal(t, want, strings.TrimPrefix(strings.Join(j.repeated(), "\n"), "pay called shop.charge again, "), history)
	}
}
