//go:build node

package e2e

import (
	"bufio"
	"encoding/base64"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

// newCollector starts the OpenTelemetry Collector's own receiver.
func newCollector(t *testing.T) *spanSink {
	address := "127.0.0.1:" + freePort(t)
	collector := exec.CommandContext(t.Context(), "../bin/tools/collector/collector", address)
	collector.Stderr = os.Stderr
	output, err := collector.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, collector.Start())
	t.Cleanup(func() { _ = collector.Wait() })
	k, lines := &spanSink{url: "http://" + address}, bufio.NewScanner(output)
	lines.Buffer(nil, 16<<20)
	require.True(t, lines.Scan(), "it says when it is ready")
	go func() {
		for lines.Scan() {
			// OTLP's JSON has ids in hex, which protojson reads as base64, so that gives them back.
			if data := (&otlp.TracesData{}); protojson.Unmarshal(lines.Bytes(), data) == nil {
				k.add(data, base64.StdEncoding.EncodeToString)
			}
		}
	}()
	return k
}

func TestTheCollectorGetsARunAsOneTreeThatAddsUp(t *testing.T) {
	t.Parallel()
	k := newCollector(t)
	s := newStack(t).sendingTo(k, "")
	r := s.runEveryKindOfSpan()
	id := s.traced(r, isSent).TraceID
	require.Eventually(t, func() bool { return len(k.of(id).named("invoke_workflow test")) > 0 }, time.Minute, 10*time.Millisecond)
	require.Equal(t, everyKindOfSpan, s.spans(k, r).String())
	require.Equal(t, usage{7000, 700, "0.0245"}, r.Usage)
}
