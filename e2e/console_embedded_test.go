//go:build node && !localstack

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func TestConsoleEditsYAMLWithoutLosingAny(t *testing.T) {
	t.Parallel()
	playwright(t, []string{"CONSOLE_RESULTS=test-results/unit"}, "tests/unit/")
}

func TestConsoleScreensOfDev(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("agentforge.yaml", "# Ours.\nbuilder: {model: openai/gpt-4o} # the builder's\n"+p.tools.config())
	p.models.says(builderAgent, turn{text: replyWith(careless)}, turn{text: "It pays once a person has approved."})
	// A call of this tool has no answer, so nobody knows whether it had its effect.
	p.tools.on("orders.find", func(int, toolCall) *mcp.CallToolResult {
		<-t.Context().Done()
		return done
	})
	dev := p.dev()
	browse(t, "dev", dev.url, dev.key, dev.signIn, "CONSOLE_FOLDER="+p.dir, "CONSOLE_TOOLS="+p.tools.URL, fmt.Sprint("CONSOLE_SHORT=", testing.Short()))
}

// BenchmarkConsole prints how long the console takes to answer with 10,000 runs, and with runs of 1,000 steps.
func BenchmarkConsole(b *testing.B) {
	s := newStack(b)
	version := s.push(named("nodes: {in: {type: input}, out: {type: output}}\nedges: [in -> out]"))
	var starters sync.WaitGroup
	for range 20 {
		starters.Go(func() {
			for range 500 {
				require.Equal(b, http.StatusCreated, s.post("/workflows/test/executions?wait=60", object{"version": version}).status)
			}
		})
	}
	starters.Wait()
	for line := range strings.Lines(browse(b, "speed", s.url, s.key, s.ownersInvitation())) {
		if figure, found := strings.CutPrefix(line, "figure "); found {
			fmt.Print(figure)
		}
	}
	b.ReportMetric(0, "ns/op")
}
