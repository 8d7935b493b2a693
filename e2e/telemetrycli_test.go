//go:build !localstack

package e2e

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
)

func TestATraceIsSentAgainWithBackOffAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	k := newSpanSink(t, func(w http.ResponseWriter, _ *http.Request) bool {
		if requests.Add(1) > 1 {
			return false
		}
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	})
	s, advance := newClockedStack(t)
	r := s.sendingTo(k, "").run(oneAgent(""), object{})
	shown := s.traced(r, func(shown tracedRun) bool { return shown.Trace.Error != "" })
	require.Equal(t, "pending", shown.Trace.Status)
	advance(9 * time.Minute)
	s.restart()
	s.restart() // closing waits for what the first has begun
	require.EqualValues(t, 1, requests.Load())
	advance(time.Minute)
	s.restart()
	require.Len(t, s.spans(k, r), 5)
}

func TestACommandDoesNotWaitForAReceiverThatHangs(t *testing.T) {
	t.Parallel()
	var answers atomic.Bool
	k := newSpanSink(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if answers.Load() {
			return false
		}
		<-r.Context().Done()
		return true
	})
	p := newProject(t)
	p.env = append(p.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+k.url, "OTEL_EXPORTER_OTLP_HEADERS=x-team=a%20b", "OTEL_RESOURCE_ATTRIBUTES=deployment.environment.name=dev")
	p.write("flow.yaml", named(oneAgent("")))
	require.Contains(t, p.exec(0, "run", "flow.yaml").stderr.String(), "its trace was not sent: the receiver had not answered when the process ended")

	answers.Store(true)
	var shown tracedRun
	p.exec(0, "runs", "resume", p.runs()[0].ID, "--json").json(&shown)
	k.of(shown.TraceID).requireWhole(t, shown.Usage)
	require.Equal(t, "a b", k.batches()[0].Header.Get("X-Team"))
	require.Subset(t, k.of(shown.TraceID)[0].has, object{"service.name": "agentforge", "deployment.environment.name": "dev"})

	p.write("agentforge.yaml", "telemetry: {endpoint: "+k.url+"}")
	p.write("flow.test.yaml", "cases:\n  answers:\n    models: {ask: [{text: Hi}]}\n    expect: {status: completed}\n")
	p.exec(0, "test")
	require.Len(t, k.batches(), 1, "the runs of a test are not traced")
}

func TestARunThatWasKilledIsStillOneTrace(t *testing.T) {
	t.Parallel()
	k, p, asking := newSpanSink(t, nil), newProject(t), newGate(t)
	p.env = append(p.env, "LANGFUSE_HOST="+k.url, "LANGFUSE_PUBLIC_KEY=pk-lf-0123456789", "LANGFUSE_SECRET_KEY=sk-lf-0123456789")
	p.write("flow.yaml", named(oneAgent("")))
	p.models.on("ask", func(int, chat) turn { asking.hold(); return turn{text: "Hi"} })
	first := p.start("run", "flow.yaml")
	<-asking.reached
	first.kill()
	asking.open()
	var shown tracedRun
	p.exec(0, "runs", "resume", p.runs()[0].ID, "--json").json(&shown)
	tree := k.of(shown.TraceID)
	tree.requireWhole(t, shown.Usage)
	require.Equal(t, "\ninvoke_workflow test\n  input in\n  invoke_agent ask\n    chat gpt-4o !interrupted\n    chat gpt-4o\n  output out", tree.String())
	require.Contains(t, tree.roots()[0].events, "execution_recovered")
}

func TestALaterCommandSendsTheTraceThatAnEarlierOneLeft(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	k := newSpanSink(t, func(w http.ResponseWriter, _ *http.Request) bool {
		if requests.Add(1) > 1 {
			return false
		}
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	s, advance := newClockedStack(t)
	left := s.sendingTo(k, "").run(oneAgent(""), object{})
	s.traced(left, func(shown tracedRun) bool { return shown.Trace.Error != "" })
	// A command drives only its own run, so this one does not sweep.
	e := s.runtime.(*embeddedRuntime)
	e.stop()
	advance(time.Minute)
	opened, err := embedded.Open(t.Context(), e.options)
	require.NoError(t, err)
	server := httptest.NewServer(opened.Handler)
	s.url, e.stop = server.URL, func() { server.Close(); require.NoError(t, opened.Close()) }
	s.spans(k, s.run(oneAgent(""), object{}))
	s.spans(k, left)
}

func TestDevLogsTheEndOfEachStepWithItsRunAndNode(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", named(oneAgent("")))
	require.NotContains(t, p.exec(0, "run", "flow.yaml").stderr.String(), "step completed")
	require.Contains(t, p.exec(2, "dev", "--log-level", "loud").stderr.String(), "--log-level is debug, info, warn or error")

	dev := p.command("dev", "--port", "0", "--log-level", "info", "--log-format", "json")
	ready, err := dev.StdoutPipe()
	require.NoError(t, err)
	log, err := dev.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, dev.Start())
	require.True(t, bufio.NewScanner(ready).Scan())
	var shown struct {
		ID string
		tracedRun
	}
	p.exec(0, "run", "flow.yaml", "--json").json(&shown)
	require.NoError(t, dev.Process.Signal(os.Interrupt))
	var said []any
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var line object
		require.NoError(t, json.Unmarshal(lines.Bytes(), &line), lines.Text())
		require.Subset(t, line, object{"level": "INFO", "workspace": "default", "workflow": "test", "run": shown.ID, "trace_id": shown.TraceID})
		said = append(said, line["msg"], line["node"], line["cost_usd"])
	}
	require.NoError(t, dev.Wait())
	require.Equal(t, []any{"step completed", "in", nil, "step completed", "ask", 0.0035, "step completed", "out", nil, "run completed", nil, 0.0035}, said)
}

func TestACommandSendsTheTraceOfARunThatIsDropped(t *testing.T) {
	t.Parallel()
	k, p := newSpanSink(t, nil), newProject(t)
	p.env = append(p.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+k.url)
	p.write("flow.yaml", named("concurrency: {key: id, on_conflict: drop}\n"+reviewedEcho))
	p.exec(3, "run", "flow.yaml", "--input", `{"id": 1}`)
	var shown tracedRun
	p.exec(1, "run", "flow.yaml", "--input", `{"id": 1}`, "--json").json(&shown)
	require.Len(t, k.of(shown.TraceID), 1)
}
