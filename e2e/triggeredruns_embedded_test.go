//go:build !localstack

package e2e

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFIFOGroupKeepsItsOrderInTheLineThoughAMessageComesAgain(t *testing.T) {
	t.Parallel()
	s, q := newStack(t), newSQSStandIn(t)
	s.configure(fmt.Sprintf("queues: {orders: {url: %q}}", q.url+"orders.fifo"))
	s.activateNamed("triggers: [{type: sqs, queue: orders, scope: {text: '{{input.text}}'}}]\nconcurrency: {key: k}" + onlyReview)
	var batch []*queued
	for _, text := range []string{"first", "poison", "last"} {
		batch = append(batch, newQueued(`{"k": 1, "text": "`+text+`"}`, "group", "a"))
	}
	require.Len(t, triggerFunction(t, s.another(shaky(new(atomic.Int64), startsWith("poison"))), q)("orders.fifo", batch...), 2)
	require.Empty(t, triggerFunction(t, s.another(), q)("orders.fifo", batch...))
	ids, _ := s.list("")
	require.Len(t, ids, 3)
	for i, text := range []string{"first", "poison", "last"} {
		holder := &run{ID: ids[2-i]}
		require.Contains(t, string(s.get("/executions/"+holder.ID).body), text)
		for _, behind := range ids[:2-i] {
			s.requireQueued(&run{ID: behind}, "key", holder)
		}
		s.stop(holder)
	}
}

func TestAMessageJoinsItsSendersTraceAndADeadLettersReasonIsRedacted(t *testing.T) {
	t.Parallel()
	const traceID, address = "6bf92f3577b34da6a3ce929d0e0e4736", "kim.queued@example.com"
	s, q := newEmbedded(t), newSQSStandIn(t)
	s.activateNamed(`triggers: [{type: sqs, input: {team: "{{input.teams[input.who]}}"}}]
guardrails: {input: [{type: pii, mode: block}]}` + onlyReview)
	require.Empty(t, triggerFunction(t, s.another(), q)("shared",
		newQueued(`{"teams": {}, "who": "`+address+`"}`, "workflow", "test"),
		newQueued(`{"teams": {"a": 1}, "who": "a"}`, "workflow", "test", "traceparent", "00-"+traceID+"-00f067aa0ba902b7-01")))
	letters, _ := q.contents("dead")
	require.Len(t, letters, 1)
	require.NotContains(t, letters[0].MessageAttributes["agentforge_error"].StringValue+s.stored()+s.logged(), address)
	ids, _ := s.list("")
	require.Equal(t, traceID, s.traceID(ids[0]))
}

func TestADroppedRunsEndIsLoggedAndTracedWithoutASweep(t *testing.T) {
	t.Parallel()
	k, s := newSpanSink(t, nil), newStack(t)
	s.setSecret("OTEL_EXPORTER_OTLP_ENDPOINT", k.url)
	version := s.push(named("concurrency: {key: k, on_conflict: drop}" + onlyReview))
	s.startOf(version, object{"k": 1})
	dropped := s.startOf(version, object{"k": 1})
	require.Regexp(t, `msg="run cancelled".*concurrency_conflict`, s.logged())
	require.Len(t, s.spans(k, dropped), 1)
}
