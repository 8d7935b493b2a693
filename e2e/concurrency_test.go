package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"
)

// queuedRun is what a run's JSON says of its turn.
type queuedRun struct {
	Status  string
	EndedAt time.Time `json:"ended_at"`
	Steps   []struct {
		StartedAt time.Time `json:"started_at"`
	}
	Queue struct {
		Reason, Key string
		Limit       int `json:"max_concurrent_runs"`
		Holders     []struct{ ID, Status string }
	}
}

func (s *stack) queued(r *run) (shown queuedRun) {
	s.get("/executions/"+r.ID).into(s.t, http.StatusOK, &shown)
	return shown
}

// requireQueued checks what a run waits for, and who has that.
func (s *stack) requireQueued(r *run, reason string, holders ...*run) {
	s.t.Helper()
	shown := s.queued(r)
	require.Equal(s.t, []string{"queued", reason}, []string{shown.Status, shown.Queue.Reason})
	require.Len(s.t, shown.Queue.Holders, len(holders))
	for i, holder := range holders {
		require.Equal(s.t, holder.ID, shown.Queue.Holders[i].ID)
	}
}

func (s *stack) startOf(version int, input any) *run {
	started := &run{}
	s.post("/workflows/test/executions", object{"version": version, "input": input}).into(s.t, http.StatusCreated, started)
	return started
}

func (s *stack) stop(r *run) { s.control(r, "stop", nil).into(s.t, http.StatusOK, &run{}) }

func (s *stack) eventTypes(r *run) (types []string) {
	for _, e := range s.events(r) {
		if e.Node == "" || e.Type == "execution_paused" {
			types = append(types, e.Type)
		}
	}
	return types
}

// numberedCall calls shop.upsert, which may be repeated, with the input's n.
var numberedCall = oneTool(`tool: shop.upsert, input_mapping: {id: "{{input.n}}"}`)

func numberOf(call toolCall) int {
	n, _ := call.arguments["id"].(json.Number).Int64()
	return int(n)
}

// workshop is the tool's own account of which runs are at work: from a run's first call until one returns or the run is stopped.
type workshop struct {
	mutex    sync.Mutex
	inside   []int
	most     int
	clashes  []string
	arrivals map[int][]int
}

func (w *workshop) enter(n, keys int) (first bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if slices.Contains(w.arrivals[n%keys], n) {
		return false
	}
	if slices.ContainsFunc(w.inside, func(other int) bool { return other%keys == n%keys }) {
		w.clashes = append(w.clashes, fmt.Sprint(n, " met ", w.inside))
	}
	w.inside, w.arrivals[n%keys] = append(w.inside, n), append(w.arrivals[n%keys], n)
	w.most = max(w.most, len(w.inside))
	return true
}

func (w *workshop) leave(n int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.inside = slices.DeleteFunc(w.inside, func(other int) bool { return other == n })
}

func TestSixtyRunsKeepToTheirKeysAndSlotsThoughHoldersAreKilledAndStopped(t *testing.T) {
	const count, keys, slots = 60, 6, 3
	s, kill := newKillableStack(t)
	// The first call of each of these hangs. The first three have all the slots when they are killed.
	killed, stopped, hanging := []int{0, 1, 2}, []int{15, 40}, map[int]*gate{}
	for _, n := range slices.Concat(killed, stopped) {
		hanging[n] = newGate(t)
	}
	shop := &workshop{arrivals: map[int][]int{}}
	s.tools.on("upsert", func(_ int, call toolCall) *mcp.CallToolResult {
		if n := numberOf(call); shop.enter(n, keys) && hanging[n] != nil {
			hanging[n].hold()
		} else {
			shop.leave(n)
		}
		return done
	})
	version := s.push(named(fmt.Sprintf("concurrency: {key: customer.id}\nmax_concurrent_runs: %d%s", slots, numberedCall)))
	var all []*run
	for n := range count {
		all = append(all, s.startOf(version, object{"n": n, "customer": object{"id": n % keys}}))
	}
	for _, n := range killed {
		<-hanging[n].reached
	}
	s.requireQueued(all[3], "slot", all[:slots]...)
	s.requireQueued(all[6], "key", all[0])
	kill(all[:slots])
	for _, n := range stopped {
		<-hanging[n].reached
		shop.leave(n)
		s.stop(all[n])
	}

	shown := make([]queuedRun, count)
	for n, r := range all {
		if r = s.settle(r); slices.Contains(stopped, n) {
			require.Equal(t, "cancelled", r.Status)
		} else {
			r.completedWith(t, `{"done": true}`)
		}
		shown[n] = s.queued(r)
	}
	require.Empty(t, shop.clashes)
	require.Equal(t, slots, shop.most)
	require.Len(t, s.tools.calls("upsert"), count+len(killed))
	for key := range keys {
		require.Len(t, shop.arrivals[key], count/keys)
		require.IsIncreasing(t, shop.arrivals[key])
	}
	// The runs' own times cover all of their steps, and must tell the same.
	for n, r := range shown {
		began := r.Steps[0].StartedAt
		require.True(t, n < keys || began.After(shown[n-keys].EndedAt), "run %d began before run %d had ended", n, n-keys)
		atWork := slices.DeleteFunc(slices.Clone(shown), func(other queuedRun) bool {
			return other.Steps[0].StartedAt.After(began) || other.EndedAt.Before(began)
		})
		require.LessOrEqual(t, len(atWork), slots, "when run %d began", n)
	}
}

// reviewedCall waits for a person, and then calls shop.upsert.
const reviewedCall = `
nodes:
  in: {type: input}
  review: {type: approval}
  call: {type: tool, tool: shop.upsert, input_mapping: {id: "{{input.n}}"}}
  out: {type: output}
edges: [in -> review -> call -> out]
`

// holdCalls lets the call of each of the numbered runs hang until its gate is opened.
func (s *stack) holdCalls(numbers ...int) map[int]*gate {
	gates := map[int]*gate{}
	for _, n := range numbers {
		gates[n] = newGate(s.t)
	}
	s.tools.on("upsert", func(_ int, call toolCall) *mcp.CallToolResult {
		if held := gates[numberOf(call)]; held != nil {
			held.hold()
		}
		return done
	})
	return gates
}

func (s *stack) callOrder() (numbers []int) {
	for _, call := range s.tools.calls("upsert") {
		numbers = append(numbers, numberOf(call))
	}
	return numbers
}

func TestARunThatLetGoForAPersonComesBackAheadOfNewerOnes(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	const rules = "concurrency: {key: chat, release_on_wait: true}\nmax_concurrent_runs: 1"
	asking, plain, gates := s.push(named(rules+reviewedCall)), s.push(named(rules+numberedCall)), s.holdCalls(2)
	refund := s.settle(s.startOf(asking, object{"chat": "a", "n": 0}))
	refund.waitsAt(t, "waiting_for_approval", "review:approval")
	s.settle(s.startOf(plain, object{"chat": "a", "n": 1})).completedWith(t, `{"done": true}`)

	busy := s.startOf(plain, object{"chat": "b", "n": 2})
	<-gates[2].reached
	otherChat, sameChat := s.startOf(plain, object{"chat": "c", "n": 3}), s.startOf(plain, object{"chat": "a", "n": 4})
	s.answer(refund, "review", approved).into(t, http.StatusOK, &run{})
	s.requireQueued(refund, "slot", busy)
	s.requireQueued(sameChat, "key", refund)

	gates[2].open()
	for _, r := range []*run{refund, otherChat, sameChat} {
		s.settle(r).completedWith(t, `{"done": true}`)
	}
	require.Equal(t, []int{1, 2, 0, 3, 4}, s.callOrder())
	require.Equal(t, []string{
		"execution_queued", "execution_started", "concurrency_released", "execution_paused",
		"concurrency_waiting", "concurrency_acquired", "execution_resumed", "execution_completed",
	}, s.eventTypes(refund))
}

func TestADroppedRunNamesTheHolderAndAKeyThatIsMissingSkipsOnlyItsRule(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	version := s.push(named("concurrency: {key: input.data.id, on_conflict: drop}\nmax_concurrent_runs: 3" + reviewedCall))
	holder := s.startOf(version, object{"data": object{"id": 42}})
	dropped := s.startOf(version, object{"data": object{"id": "42"}})
	require.Equal(t, []string{"cancelled", "concurrency_conflict"}, []string{dropped.Status, dropped.Error.Code})
	require.Contains(t, dropped.Error.Message, holder.ID)
	require.Equal(t, holder.ID, s.events(dropped)[1].Data["holder"])

	text, null, late := s.startOf(version, "no JSON"), s.startOf(version, object{"data": object{"id": nil}}), s.startOf(version, object{})
	s.requireQueued(late, "slot", holder, text, null)
	s.stop(holder)
	s.settle(late).waitsAt(t, "waiting_for_approval", "review:approval")
	s.requireQueued(s.startOf(version, object{"data": object{"id": 42}}), "slot", text, null, late)
}

func TestStopsRetriesAndForksKeepToTheLine(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	asking, plain := s.push(named("concurrency: {key: k}"+reviewedCall)), s.push(named("concurrency: {key: input.k}"+numberedCall))
	s.tools.says("upsert", mcp.NewToolResultError("not now"), done)
	failed := s.settle(s.startOf(plain, object{"k": 1, "n": 0}))
	require.Equal(t, "failed", failed.Status)

	holder := s.settle(s.startOf(asking, object{"k": 1, "n": 1}))
	unwanted, fork := s.startOf(plain, object{"k": 1, "n": 9}), &run{}
	s.control(failed, "retry", nil).into(t, http.StatusOK, &run{})
	middle, last := s.startOf(plain, object{"k": 1, "n": 9}), s.startOf(plain, object{"k": 1, "n": 2})
	s.control(last, "fork", nil).into(t, http.StatusCreated, fork)
	s.control(last, "resume", nil).into(t, http.StatusOK, &run{})
	s.stop(unwanted)
	s.stop(middle)
	var listed struct{ Items []run }
	s.get("/executions?status=queued").into(t, http.StatusOK, &listed)
	require.Len(t, listed.Items, 3)
	for i, r := range []*run{fork, last, failed} {
		require.Equal(t, r.ID, listed.Items[i].ID)
		s.requireQueued(r, "key", holder)
	}

	s.respond(holder, "review", approved)
	s.settle(fork).completedWith(t, `{"done": true}`)
	require.Equal(t, []int{0, 1, 0, 2, 2}, s.callOrder())
}

func TestTheNextRunWaitsForAWriteThatAFailedRunHasInFlight(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	gates := s.holdCalls(0)
	s.models.on("ask", func(int, chat) turn { <-gates[0].reached; return turn{status: 400} })
	failed := s.settle(s.start(`
concurrency: {key: k}
nodes:
  in: {type: input}
  call: {type: tool, tool: shop.upsert, input_mapping: {id: 0}}
  ask: {type: agent, model: openai/gpt-4o, system_prompt: ask}
  out: {type: output}
edges: ["in -> [call, ask] -> out"]`, object{"input": object{"k": 1}}))
	require.Equal(t, "failed", failed.Status)
	next := s.start("concurrency: {key: k}"+numberedCall, object{"input": object{"k": 1, "n": 1}})
	s.requireQueued(next, "key", failed)
	gates[0].open()
	s.settle(next).completedWith(t, `{"done": true}`)
	require.Equal(t, "execution_failed", s.events(failed)[len(s.events(failed))-1].Type)
}
