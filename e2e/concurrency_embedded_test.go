//go:build !localstack

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
	"agentforge/shared/runs"
	"agentforge/shared/store"
)

// newKillableStack is the real binary's dev, and what kills that and starts another.
func newKillableStack(t *testing.T) (*stack, func([]*run)) {
	t.Parallel()
	p := newProject(t)
	p.env = append(p.env, "AGENTFORGE_API_KEY=chosen-key")
	first := p.dev()
	s := &stack{t: t, url: first.url, key: "chosen-key", tools: p.tools}
	return s, func([]*run) {
		first.kill()
		s.url = p.dev().url
	}
}

// lineOf starts runs over two keys.
func (s *stack) lineOf(version, count int) (all []*run) {
	for n := range count {
		all = append(all, s.startOf(version, object{"k": fmt.Sprint("k", n%2), "n": n}))
	}
	return all
}

// meter counts what is asked of a table.
type meter struct {
	store.Table
	read, written, largest atomic.Int64
}

func (m *meter) wrap(options *embedded.Options) {
	options.WrapTable = func(table store.Table) store.Table { m.Table = table; return m }
}

func (m *meter) Get(ctx context.Context, key store.Key) (store.Item, error) {
	m.read.Add(1)
	return m.Table.Get(ctx, key)
}

func (m *meter) Query(ctx context.Context, query store.Query) (store.Page, error) {
	page, err := m.Table.Query(ctx, query)
	m.read.Add(int64(len(page.Items)))
	return page, err
}

func (m *meter) Transact(ctx context.Context, writes []store.Write) error {
	m.written.Add(int64(len(writes)))
	for _, write := range writes {
		if strings.Contains(write.Partition, "#_concurrency#") {
			m.largest.Store(max(m.largest.Load(), int64(len(write.Data))))
		}
	}
	return m.Table.Transact(ctx, writes)
}

func (m *meter) items(work func()) int64 {
	before := m.read.Load() + m.written.Load()
	work()
	return m.read.Load() + m.written.Load() - before
}

func TestALongLineMakesNothingLargerOrDearer(t *testing.T) {
	t.Parallel()
	table := &meter{}
	s := newEmbedded(t, table.wrap).withServers()
	version := s.push(named("concurrency: {key: k}\nmax_concurrent_runs: 1" + reviewedCall))
	all := s.lineOf(version, 200)
	s.settle(all[0])
	// Had any of these looked at each run in line, it would have touched 200 items.
	require.Less(t, table.items(func() { s.lineOf(version, 1) }), int64(80), "a start")
	require.Less(t, table.items(func() { s.stop(all[0]); s.settle(all[1]) }), int64(150), "a stop, and the next run up to its wait")
	require.Less(t, table.items(s.restart), int64(40), "a sweep")
	require.Less(t, table.largest.Load(), int64(200))

	var stopped struct{ Runs []string }
	s.post("/workflows/test/stop", object{}).into(t, http.StatusOK, &stopped)
	require.Len(t, stopped.Runs, 200)
	require.Equal(t, []string{"execution_queued", "concurrency_waiting", "execution_cancelled"}, s.eventTypes(all[3]), "stopping them all starts none")
	s.settle(s.lineOf(version, 1)[0]).waitsAt(t, "waiting_for_approval", "review:approval")
}

func TestAWorkflowWithoutTheSettingsTouchesNoLine(t *testing.T) {
	t.Parallel()
	table := &meter{}
	s := newEmbedded(t, table.wrap).withServers()
	s.run(numberedCall, object{"n": 1}).completedWith(t, `{"id": 1}`)
	require.Zero(t, table.largest.Load())
}

func BenchmarkAStartAndAStopInALongLine(b *testing.B) {
	for _, length := range []int{10, 10_000} {
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			s := newEmbedded(b).withServers()
			version := s.push(named("concurrency: {key: k}\nmax_concurrent_runs: 1" + reviewedCall))
			all := s.lineOf(version, length)
			for n := 0; b.Loop(); n++ {
				all = append(all, s.startOf(version, object{"k": fmt.Sprint("k", n%2)}))
				s.stop(all[n])
				s.settle(all[n+1])
			}
		})
	}
}

func TestAHigherLimitFillsAllItsSlotsOnceItsRunsAreAtTheFront(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	narrow, wide := s.lineOf(s.push(named("max_concurrent_runs: 1"+reviewedCall)), 2), s.lineOf(s.push(named("max_concurrent_runs: 30"+reviewedCall)), 30)
	s.requireQueued(wide[0], "slot", narrow[0])
	s.stop(narrow[1])
	for _, r := range wide[:29] {
		s.settle(r).waitsAt(t, "waiting_for_approval", "review:approval")
	}
	require.Equal(t, "slot", s.queued(wide[29]).Queue.Reason)
}

func TestTimeInLineIsNoWorkingTime(t *testing.T) {
	t.Parallel()
	s, advance := newClockedStack(t)
	const rules = "limits: {max_duration: 5m}\nconcurrency: {key: context.k}"
	order := func() object { return object{"input": object{"n": 1}, "context": object{"k": "a"}} }
	holder := s.settle(s.start(rules+reviewedCall, order()))
	next := s.start(rules+numberedCall, order())
	s.requireQueued(next, "key", holder)
	advance(time.Hour)
	s.stop(holder)
	s.settle(next).completedWith(t, `{"id": 1}`)
}

// losingTheEndOfCalls refuses the write that says what came of a call, as if its invocation had died, and all others of that run's steps.
func losingTheEndOfCalls(dead *atomic.Bool) func(*embedded.Options) {
	return hookingWrites(func(writes []store.Write) error {
		if dead.Load() && (runs.IsCall(writes[0].Key) || strings.HasPrefix(writes[0].Sort, "step#")) {
			return store.ErrInvalid
		}
		return nil
	})
}

func TestAStoppedRunWhoseCallIsNeverHeardOfLetsGoInTheEnd(t *testing.T) {
	t.Parallel()
	var dead atomic.Bool
	var ahead atomic.Int64
	s := newEmbedded(t, losingTheEndOfCalls(&dead), func(options *embedded.Options) {
		options.Now = func() time.Time { return time.Now().UTC().Add(time.Duration(ahead.Load())) }
	}).withServers()
	gates := s.holdCalls(0)
	version := s.push(named("concurrency: {key: k}" + numberedCall))
	all := s.lineOf(version, 3)
	<-gates[0].reached
	s.settle(all[1])
	dead.Store(true)
	s.stop(all[0])
	s.requireQueued(all[2], "key", all[0])
	dead.Store(false)
	ahead.Store(int64(time.Minute))
	s.control(all[0], "resume", nil).into(t, http.StatusOK, &run{}) // in place of the timer, which goes by the real clock
	s.settle(all[2]).completedWith(t, `{"done": true}`)
}

func TestTwoProcessesThatRaceKeepTheRules(t *testing.T) {
	t.Parallel()
	const keys, each, slots = 4, 8, 2
	conflicts := hookingWrites(func([]store.Write) error {
		if rand.N(8) == 0 {
			return store.ErrConflict
		}
		return nil
	})
	s := newEmbedded(t, conflicts).withServers()
	both := []*stack{s, newEmbedded(t, conflicts, func(options *embedded.Options) { options.DataDir = s.runtime.(*embeddedRuntime).options.DataDir })}
	shop := &workshop{arrivals: map[int][]int{}}
	s.tools.on("upsert", func(_ int, call toolCall) *mcp.CallToolResult {
		shop.enter(numberOf(call), keys)
		<-time.After(5 * time.Millisecond) // long enough for a run that is wrongly at work to be seen
		shop.leave(numberOf(call))
		return done
	})
	version := s.push(named(fmt.Sprintf("concurrency: {key: k, release_on_wait: true}\nmax_concurrent_runs: %d%s", slots, reviewedCall)))
	var clients sync.WaitGroup
	for n := range keys * each {
		clients.Go(func() {
			r := both[n%3%2].startOf(version, object{"k": n % keys, "n": n})
			if n%5 == 0 {
				both[n%2].stop(r)
				return
			}
			both[n%2].respond(s.settle(r), "review", approved).completedWith(t, `{"done": true}`)
		})
	}
	clients.Wait()
	require.Empty(t, shop.clashes)
	require.LessOrEqual(t, shop.most, slots)
	require.Len(t, s.tools.calls("upsert"), keys*each-7)

	// Every key and slot is free again.
	holding := s.lineOf(s.push(named(fmt.Sprintf("max_concurrent_runs: %d%s", slots, reviewedCall))), slots+1)
	s.requireQueued(holding[slots], "slot", holding[:slots]...)
}

// queue starts a run from the command line, and returns once it is stored.
func (p *project) queue(n int) (*process, string) {
	started := p.start("run", "flow.yaml", "--input", fmt.Sprintf(`{"k": "a", "n": %d}`, n))
	for {
		if listed := p.runs(); len(listed) > n {
			return started, listed[0].ID
		}
	}
}

func newQueueingProject(t *testing.T) (*project, *stack) {
	p := newProject(t)
	p.write("flow.yaml", named("concurrency: {key: k}"+numberedCall))
	return p, &stack{t: t, tools: p.tools}
}

func TestCommandsTakeTurnsAndEachDrivesItsOwnRun(t *testing.T) {
	t.Parallel()
	p, s := newQueueingProject(t)
	gates := s.holdCalls(0, 1)
	first, holder := p.queue(0)
	<-gates[0].reached
	second, id := p.queue(1)
	third, abandoned := p.queue(2)
	third.kill()
	fourth, forgotten := p.queue(3)
	fourth.kill()
	require.Contains(t, p.exec(0, "runs", "show", id).stdout.String(), "Queued: another run has the same input.k.\n  "+holder+" is running")

	gates[0].open()
	first.ends(0)
	<-gates[1].reached
	gates[1].open()
	said := second.ends(0).stderr.String()
	require.Contains(t, said, holder+" is running")
	require.Contains(t, said, "runs resume "+abandoned)
	require.NotContains(t, said, "Recovered")
	p.run(0, "runs", "resume", abandoned).completedWith(t, `{"done": true}`)
	require.Equal(t, []int{0, 1, 2}, s.callOrder())

	// No message will ever come for the last one. A sweep finds it.
	dev := p.dev()
	s.url, s.key = dev.url, dev.key
	s.settle(&run{ID: forgotten}).completedWith(t, `{"done": true}`)
}

func TestACommandCarriesOnTheAbandonedRunsAheadOfItsOwn(t *testing.T) {
	t.Parallel()
	p, s := newQueueingProject(t)
	gates := s.holdCalls(0)
	first, holder := p.queue(0)
	<-gates[0].reached
	second, _ := p.queue(1)
	second.kill()
	first.kill()
	gates[0].open()
	third, _ := p.queue(2)
	require.Contains(t, third.ends(0).stderr.String(), "Run "+holder+" is ahead in the queue and its process is gone")
	require.Equal(t, []int{0, 0, 1, 2}, s.callOrder())
}

func TestACaseThatEndsAtAWaitCanBeCrashTestedDespiteItsKey(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("flow.yaml", string(firstYAML(t, "../docs/concurrency.md")))
	p.write("flow.test.yaml", "cases: {waits: {input: {customer: {id: 7}}, expect: {waiting: [review]}}}")
	require.Equal(t, "flow.yaml is valid\n", p.exec(0, "validate", "flow.yaml").stdout.String())
	p.exec(0, "test", "--crash")
}
