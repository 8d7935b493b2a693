//go:build !localstack

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

func (s *stack) benchmark(b *testing.B, definition string) {
	order := object{"version": s.push(named(definition))}
	for b.Loop() {
		r := &run{}
		s.post("/workflows/test/executions?wait=60", order).into(b, http.StatusCreated, r)
		require.Equal(b, "completed", r.Status)
	}
}

// One branch takes 1.0 s then 0.1 s, the other 0.1 s then 1.0 s. In lockstep they would take 2 s.
func BenchmarkUnevenBranches(b *testing.B) {
	s := newStack(b)
	s.tools.on("look", func(_ int, call toolCall) *mcp.CallToolResult {
		if id := call.arguments["id"]; id == json.Number("1") || id == json.Number("4") {
			time.Sleep(900 * time.Millisecond)
		}
		time.Sleep(100 * time.Millisecond)
		return done
	})
	s.benchmark(b, unevenBranches)
}

func BenchmarkChainOf50(b *testing.B) {
	nodes, edges := "nodes:\n  n0: {type: input}\n  out: {type: output}\n", "edges:\n  - n0"
	for i := 1; i < 49; i++ {
		nodes += fmt.Sprintf("  n%d: {type: transform, mapping: \"{{upstream.n%d.output}}\"}\n", i, i-1)
		edges += fmt.Sprintf(" -> n%d", i)
	}
	newStack(b).benchmark(b, nodes+edges+" -> out")
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)/50/1000, "ms/step")
}
