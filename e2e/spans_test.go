package e2e

import (
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"agentforge/shared/money"
	"agentforge/shared/workspace"
)

// keepTracesAtHome keeps the tester's own receiver away from the commands that tests run.
func keepTracesAtHome() {
	for _, name := range workspace.TelemetryVariables {
		_ = os.Unsetenv(name)
	}
	slog.SetLogLoggerLevel(slog.LevelWarn)
}

type span struct {
	trace, id, parent, name, failure string
	start, end                       uint64
	// has holds the attributes, with those of the resource.
	has    object
	events []string
}

// spanSink keeps the spans that a receiver has accepted.
type spanSink struct {
	url   string
	mutex sync.Mutex
	spans []span
	// requests has the path and the headers of each batch that was accepted.
	requests []*http.Request
}

func (k *spanSink) add(data *otlp.TracesData, idText func([]byte) string) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, source := range data.ResourceSpans {
		for _, s := range source.ScopeSpans[0].Spans {
			got := span{idText(s.TraceId), idText(s.SpanId), idText(s.ParentSpanId), s.Name, s.Status.GetMessage(), s.StartTimeUnixNano, s.EndTimeUnixNano, object{}, nil}
			for _, attribute := range slices.Concat(source.Resource.Attributes, s.Attributes) {
				got.has[attribute.Key] = plainValue(attribute.Value)
			}
			for _, event := range s.Events {
				got.events = append(got.events, event.Name)
			}
			k.spans = append(k.spans, got)
		}
	}
}

func plainValue(value *common.AnyValue) any {
	switch value := value.Value.(type) {
	case *common.AnyValue_IntValue:
		return int(value.IntValue)
	case *common.AnyValue_DoubleValue:
		return value.DoubleValue
	case *common.AnyValue_BoolValue:
		return value.BoolValue
	case *common.AnyValue_ArrayValue:
		return []any{plainValue(value.ArrayValue.Values[0])}
	}
	return value.GetStringValue()
}

// newSpanSink takes OTLP over HTTP. Intercept, unless nil, may answer a request in its place.
func newSpanSink(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) *spanSink {
	k := &spanSink{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		data := &otlp.TracesData{}
		if intercept != nil && intercept(w, r) {
			return
		}
		if r.Header.Get("Content-Type") != "application/x-protobuf" || len(body) > 2<<20 || proto.Unmarshal(body, data) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		k.mutex.Lock()
		k.requests = append(k.requests, r)
		k.mutex.Unlock()
		k.add(data, hex.EncodeToString)
	}))
	t.Cleanup(server.Close)
	k.url = server.URL
	return k
}

func (k *spanSink) of(traceID string) (spans spanTree) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(k.spans), func(s span) bool { return s.trace != traceID })
}

func (k *spanSink) batches() []*http.Request {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return slices.Clone(k.requests)
}

// sendingTo adds a receiver, and further settings of telemetry, to the stack's workspace file.
func (s *stack) sendingTo(k *spanSink, settings string) *stack {
	s.configure(s.tools.config() + fmt.Sprintf("telemetry: {endpoint: %q, %s}\n", k.url, settings))
	return s
}

type tracedRun struct {
	TraceID string `json:"trace_id"`
	Trace   struct{ Status, Error string }
	Usage   usage
}

// traced waits until the run's trace is as wanted.
func (s *stack) traced(r *run, wanted func(tracedRun) bool) (shown tracedRun) {
	// The pause grows, since each look costs LocalStack an invocation.
	for began := time.Now(); ; time.Sleep(20*time.Millisecond + time.Since(began)/4) {
		shown = tracedRun{}
		if s.get("/executions/"+r.ID).into(s.t, http.StatusOK, &shown); wanted(shown) {
			return shown
		}
		require.Less(s.t, time.Since(began), 2*time.Minute, "%+v", shown)
	}
}

func isSent(r tracedRun) bool { return r.Trace.Status == "sent" }

// spans returns the trace of a run that has ended, after checking that it is one tree that adds up to the run.
func (s *stack) spans(k *spanSink, r *run) spanTree {
	shown := s.traced(r, isSent)
	tree := k.of(shown.TraceID)
	tree.requireWhole(s.t, shown.Usage)
	return tree
}

type spanTree []span

func (tree spanTree) roots() []span {
	return slices.DeleteFunc(slices.Clone(tree), func(s span) bool {
		return slices.ContainsFunc(tree, func(parent span) bool { return parent.id == s.parent })
	})
}

func (tree spanTree) requireWhole(t require.TestingT, paid usage) {
	require.Len(t, tree.roots(), 1, "%s", tree)
	ids, sums, totals := map[string]bool{}, [3]int{}, [2]int{}
	for _, s := range tree {
		require.False(t, ids[s.id], "%s was sent twice", s.name)
		require.LessOrEqual(t, s.start, s.end)
		ids[s.id] = true
		for i, key := range []string{"gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens", "agentforge.cost_nano_usd"} {
			count, _ := s.has[key].(int)
			sums[i] += count
		}
		if s.has["agentforge.version"] != nil {
			totals[0], totals[1] = totals[0]+s.has["agentforge.total.input_tokens"].(int), totals[1]+s.has["agentforge.total.output_tokens"].(int)
		}
	}
	cost, err := money.Parse(paid.Cost.String())
	require.NoError(t, err)
	require.Equal(t, [3]int{paid.Input, paid.Output, int(cost)}, sums)
	require.Equal(t, [2]int{paid.Input, paid.Output}, totals)
}

// String draws the tree, with the error of each span that has one. Items, which run at once, go by their index.
func (tree spanTree) String() string {
	var drawn strings.Builder
	var draw func(spans []span, indent string)
	draw = func(spans []span, indent string) {
		slices.SortStableFunc(spans, func(a, b span) int {
			if item, is := a.has["agentforge.item"].(int); is {
				return item - b.has["agentforge.item"].(int)
			}
			return 0
		})
		for _, s := range spans {
			failure, _ := s.has["error.type"].(string)
			fmt.Fprintf(&drawn, "\n%s%s", indent, strings.TrimSuffix(s.name+" !"+failure, " !"))
			draw(slices.DeleteFunc(slices.Clone(tree), func(child span) bool { return child.parent != s.id }), indent+"  ")
		}
	}
	draw(tree.roots(), "")
	return drawn.String()
}

func (tree spanTree) named(name string) []span {
	return slices.DeleteFunc(slices.Clone(tree), func(s span) bool { return s.name != name })
}

func (tree spanTree) text() string { return fmt.Sprintf("%+v", []span(tree)) }
