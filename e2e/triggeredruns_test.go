package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// These tests are of what a trigger's run meets: middleware, guardrails, concurrency and traces.

func (s *stack) activateNamed(definition string) {
	s.activate(s.push(named(definition))).into(s.t, http.StatusOK, &object{})
}

// hook posts with the stack's key, and returns the run of the outcome that is wanted.
func (s *stack) hook(body, outcome string, headers ...string) *run {
	return &run{ID: s.post("/hooks/test", body, headers...).delivered(s.t, outcome).ID}
}

func TestATriggerReadsAPayloadByTheSchemaThatComesBeforeMiddleware(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.activateNamed(`triggers: [{type: webhook}]
middleware: |
  def before(content, context):
      return "order " + content["parts"][0]["text"]
nodes: {in: {type: input, schema: {type: string}}, out: {type: output}}
edges: [in -> out]`)
	s.settle(s.hook("42", "started")).completedWith(t, `"order 42"`)
}

func TestATriggerKeepsNothingThatAGuardrailWouldRedact(t *testing.T) {
	t.Parallel()
	const address = "kim.triggered@example.com"
	s := newBareStack(t)
	s.activateNamed(`triggers: [{type: webhook, input: {from: "{{input.from}}", team: "{{input.teams[input.who]}}"}}]
guardrails: {input: [{type: pii, mode: redact}]}
nodes: {in: {type: input, schema: {properties: {team: {type: string, pattern: "^[a-z]+$"}}}}, out: {type: output}}
edges: [in -> out]`)
	for body, code := range map[string]string{
		`{"from": "", "who": "` + address + `", "teams": {}}`:                                          "invalid_payload",
		`{"` + address + `": 1, "` + address + `": 2}`:                                                 "invalid_payload",
		`{"from": "", "who": "a", "teams": {"a": "` + address + `"}}`:                                  "invalid_input",
		`{"from": {"` + address + `": {"password": "x9$Lq2!vTz81"}}, "who": "a", "teams": {"a": "b"}}`: "secret_in_input",
	} {
		require.NotContains(t, s.post("/hooks/test", body, "Idempotency-Key", address).problem(t, http.StatusUnprocessableEntity, code), address)
		require.NotContains(t, s.stored(), address, body)
	}
	started := s.hook(`{"from": "`+address+`", "who": "a", "teams": {"a": "b"}}`, "started", "Idempotency-Key", address)
	s.settle(started).completedWith(t, `{"from": "[redacted:email]", "team": "b"}`)
	require.NotContains(t, s.stored()+s.logged(), address)
}

func TestAGuardrailLeavesAloneWhatATriggerHasMadeItself(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.setSecret("HOOK_TEST", hookKey)
	s.activateNamed(`triggers: [{type: webhook, name: orders-2027}]
guardrails: {input: [{type: regex, pattern: '\d{3}|[A-Z]{2}', mode: block}]}
nodes: {in: {type: input}, out: {type: output, mapping: {name: "{{context.trigger.name}}"}}}
edges: [in -> out]`)
	s.settle(s.hook("{}", "started", "Idempotency-Key", "a")).completedWith(t, `{"name": "orders-2027"}`)
	s.settle(s.hook("{}", "started")).completedWith(t, `{"name": "orders-2027"}`)
	// The hash of this body has three digits in a row.
	signed := s.post(s.hookPath(), "{}", gitHubHeaders(hookKey, "1", "push", "{}")...).delivered(t, "started")
	s.settle(&run{ID: signed.ID}).completedWith(t, `{"name": "orders-2027"}`)
	// An id that the sender chose is the sender's text.
	chosen := s.post(s.hookPath(), "{}", standardHeaders(hookKey, "123", time.Now(), "{}")...).delivered(t, "started")
	require.Equal(t, "guardrail_blocked", s.settle(&run{ID: chosen.ID}).Error.Code)
}

const onlyReview = `
nodes: {in: {type: input}, review: {type: approval}, out: {type: output}}
edges: [in -> review -> out]`

func TestAPostIsQueuedOrDroppedByItsKey(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	const start = "triggers: [{type: webhook, input: {id: '{{input.customer}}'}}]\n"
	s.activateNamed(start + "concurrency: {key: id}" + onlyReview)
	holder := s.settle(s.hook(`{"customer": 1}`, "started"))
	s.requireQueued(s.hook(`{"customer": 1}`, "started", "Idempotency-Key", "a"), "key", holder)
	s.requireQueued(s.hook(`{"customer": 1}`, "duplicate", "Idempotency-Key", "a"), "key", holder)

	s.activateNamed(start + "concurrency: {key: id, on_conflict: drop}" + onlyReview)
	s.hook(`{"customer": 2}`, "started")
	dropped := s.hook(`{"customer": 1}`, "dropped", "Idempotency-Key", "b")
	require.Equal(t, "concurrency_conflict", s.settle(dropped).Error.Code)
	require.Equal(t, dropped.ID, s.hook(`{"customer": 1}`, "duplicate", "Idempotency-Key", "b").ID)
}

func TestARunWhoseInputIsBlockedTakesNoTurn(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.activateNamed(`triggers: [{type: webhook}]
concurrency: {key: id, on_conflict: drop}
max_concurrent_runs: 1
guardrails: {input: [{type: regex, pattern: forbidden}]}` + onlyReview)
	holder := s.settle(s.hook(`{"id": 1}`, "started"))
	blocked := s.hook(`{"id": 2, "text": "forbidden"}`, "started")
	s.requireQueued(s.hook(`{"id": 2}`, "started"), "slot", holder)
	require.Equal(t, "guardrail_blocked", s.settle(blocked).Error.Code)
}

func TestAPostJoinsItsSendersTrace(t *testing.T) {
	t.Parallel()
	const traceID = "5bf92f3577b34da6a3ce929d0e0e4736"
	s := newBareStack(t)
	s.setSecret("HOOK_TEST", hookKey)
	s.activateTriggers("{type: webhook}")
	for _, proof := range [][]string{nil, gitHubHeaders(hookKey, "1", "push", "{}")} {
		started := s.post(s.hookPath(), "{}", append(proof, "traceparent", "00-"+traceID+"-00f067aa0ba902b7-01")...).delivered(t, "started")
		require.Equal(t, traceID, s.traceID(started.ID))
	}
}

func (s *stack) traceID(id string) string {
	var shown struct {
		TraceID string `json:"trace_id"`
	}
	s.get("/executions/"+id).into(s.t, http.StatusOK, &shown)
	return shown.TraceID
}
