//go:build !localstack

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/require"

	"agentforge/cmd/agentforge/embedded"
	"agentforge/functions/trigger"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/store"
	"agentforge/shared/triggers/sqsqueues"
	"agentforge/shared/workspace"
)

const shortInterval = "1s"

// another opens one more runtime on the stack's data folder.
func (s *stack) another(changes ...func(*embedded.Options)) *embedded.Runtime {
	options := s.runtime.(*embeddedRuntime).options
	options.Configs = &embedded.ConfigFiles{}
	for _, change := range changes {
		change(&options)
	}
	opened, err := embedded.Open(s.t.Context(), options)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { require.NoError(s.t, opened.Close()) })
	return opened
}

func (s *stack) keepTime() { s.t.Cleanup(s.another().Listen(s.t.Context())) }

// newStoppedStack has a clock that stands where it is set.
func newStoppedStack(t *testing.T, start string) (*stack, func(string)) {
	var now atomic.Int64
	set := func(text string) {
		at, err := time.Parse(time.RFC3339, text)
		require.NoError(t, err)
		now.Store(at.Unix())
	}
	set(start)
	return newEmbedded(t, func(options *embedded.Options) {
		options.Now = func() time.Time { return time.Unix(now.Load(), 0).UTC() }
	}), set
}

func (s *stack) ticksFired() (ticks []string) {
	for _, r := range s.triggeredRuns(0) {
		ticks = append(ticks, fmt.Sprintf("%s v%d", r.Output.Trigger["scheduled_at"], r.Version))
	}
	return ticks
}

func TestAScheduleFollowsTheActiveVersionAndMakesUpForOneMissedTick(t *testing.T) {
	t.Parallel()
	s, set := newStoppedStack(t, "2027-03-26T12:00:00Z")
	clock := s.another()
	tickAt := func(text string) {
		set(text)
		require.NoError(t, clock.Tick(t.Context()))
	}
	const mornings = `{type: schedule, cron: "0 9 * * *", timezone: Europe/Amsterdam}`
	s.activateTriggers(mornings)
	require.Equal(t, "2027-03-27T08:00:00Z", s.triggers()[0].NextAt.Format(time.RFC3339))
	tickAt("2027-03-27T07:59:59Z")
	require.Empty(t, s.ticksFired())
	tickAt("2027-03-27T08:00:00Z")
	tickAt("2027-03-27T08:00:01Z")

	// A tick that is due outlives an activation, and of the three that were missed the last is fired.
	set("2027-03-30T20:00:00Z")
	s.activateTriggers(mornings + ", {type: webhook}")
	tickAt("2027-03-30T20:00:00Z")

	s.activateTriggers("{type: schedule, every: 7d}")
	tickAt("2027-03-31T12:00:00Z")
	s.post("/workflows/test/rollback", nil).into(t, http.StatusOK, &object{})
	tickAt("2027-04-01T07:00:00Z")

	s.post("/workflows/test/deactivate", nil).into(t, http.StatusOK, &object{})
	tickAt("2027-04-05T12:00:00Z")
	s.activate(2).into(t, http.StatusOK, &object{})
	tickAt("2027-04-05T12:00:01Z")
	require.Equal(t, []string{"2027-03-27T08:00:00Z v1", "2027-03-30T07:00:00Z v2", "2027-04-01T07:00:00Z v2"}, s.ticksFired())
}

// shakyTable counts reads, and fails the writes that refuses picks.
type shakyTable struct {
	store.Table
	reads   *atomic.Int64
	refuses func([]store.Write) bool
}

func (s shakyTable) Get(ctx context.Context, key store.Key) (store.Item, error) {
	s.reads.Add(1)
	return s.Table.Get(ctx, key)
}

func (s shakyTable) Transact(ctx context.Context, writes []store.Write) error {
	if s.refuses(writes) {
		return errors.New("the disk is full")
	}
	return s.Table.Transact(ctx, writes)
}

func shaky(reads *atomic.Int64, refuses func([]store.Write) bool) func(*embedded.Options) {
	return func(options *embedded.Options) {
		options.WrapTable = func(table store.Table) store.Table { return shakyTable{table, reads, refuses} }
	}
}

// startsWith refuses to store a run whose request has a text in it.
func startsWith(text string) func([]store.Write) bool {
	return func(writes []store.Write) (has bool) {
		for _, write := range writes {
			has = has || (write.Sort == "request" && strings.Contains(string(write.Data), text))
		}
		return has
	}
}

func TestATickThatBrokeOffIsFinishedWithoutRepeats(t *testing.T) {
	t.Parallel()
	s, set := newStoppedStack(t, "2027-01-01T00:30:00Z")
	const hourly = "{type: schedule, every: 1h, inputs: [one, poison, three]}"
	s.activateTriggers(hourly)
	var reads atomic.Int64
	failing := s.another(shaky(&reads, startsWith("poison")))
	require.NoError(t, failing.Tick(t.Context()))
	require.Zero(t, reads.Load(), "no workflow is read while none is due")

	set("2027-01-01T01:00:00Z")
	require.ErrorContains(t, failing.Tick(t.Context()), "the disk is full")
	require.Equal(t, "internal_error", s.triggers()[0].LastFailure.Code)
	s.activateTriggers(hourly)
	require.NoError(t, s.another().Tick(t.Context()))
	require.Equal(t, []string{"2027-01-01T01:00:00Z v1", "2027-01-01T01:00:00Z v1", "2027-01-01T01:00:00Z v2"}, s.ticksFired())
	require.Equal(t, 2, s.triggers()[0].NextAt.Hour())
}

func TestATickThatIsRefusedIsShownAndTheScheduleGoesOn(t *testing.T) {
	t.Parallel()
	s, set := newStoppedStack(t, "2027-01-01T00:30:00Z")
	s.activateTriggers("{type: schedule, every: 1h, inputs: [" + hookKey + ", fine]}")
	s.setSecret("LATER", hookKey)
	set("2027-01-01T01:00:00Z")
	require.NoError(t, s.another().Tick(t.Context()))
	shown := s.triggers()[0]
	require.Equal(t, []any{"secret_in_input", "2027-01-01T01:00:00Z", 2}, []any{shown.LastFailure.Code, shown.LastFailure.Delivery, shown.NextAt.Hour()})
	require.Len(t, s.ticksFired(), 1)
}

// triggerFunction is the Lambda's handler on an embedded runtime. It takes and gives JSON, as Lambda would.
func triggerFunction(t *testing.T, on *embedded.Runtime, q *sqsStandIn) func(queue string, messages ...*queued) (failed []string) {
	client := sqs.New(sqs.Options{Region: "us-east-1", BaseEndpoint: new(strings.TrimSuffix(q.url, "/000000000000/")), Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")})
	address := func(name string) workspace.QueueURL { return workspace.QueueURL(q.url + name) }
	handler := trigger.Handler{Triggers: on.Triggers(), Queues: sqsqueues.Queues{Client: client}, Shared: address("shared"), DeadLetters: address("dead"), Ticks: address("ticks")}
	return func(queue string, messages ...*queued) (failed []string) {
		var records []object
		for _, message := range messages {
			records = append(records, object{
				"messageId": message.MessageId, "body": message.Body, "messageAttributes": message.MessageAttributes,
				"eventSourceARN": "arn:aws:sqs:us-east-1:000000000000:" + queue, "attributes": object{"MessageGroupId": message.MessageAttributes["group"].StringValue},
			})
		}
		var event trigger.Event
		require.NoError(t, json.Unmarshal([]byte(jsonvalue.Text(object{"Records": records})), &event))
		answer, err := handler.Handle(t.Context(), event)
		require.NoError(t, err)
		var response struct {
			BatchItemFailures []struct{ ItemIdentifier string }
		}
		require.NoError(t, json.Unmarshal([]byte(jsonvalue.Text(answer)), &response))
		for _, failure := range response.BatchItemFailures {
			failed = append(failed, failure.ItemIdentifier)
		}
		return failed
	}
}

func TestTheRuleSetsAnAlarmForEachTickOfTheMinute(t *testing.T) {
	t.Parallel()
	s, _ := newStoppedStack(t, "2027-01-01T00:00:10Z")
	q := newSQSStandIn(t)
	call := triggerFunction(t, s.another(), q)
	s.activateTriggers("{type: schedule, every: 30s}")
	call("")
	alarms, _ := q.contents("ticks")
	require.Len(t, alarms, 2)
	if alarms[0].delay > alarms[1].delay {
		alarms[0], alarms[1] = alarms[1], alarms[0]
	}
	require.Equal(t, []int{20, 50}, []int{alarms[0].delay, alarms[1].delay})
	require.Empty(t, call("ticks", &alarms[0], &alarms[0], &alarms[1], &alarms[0]))
	require.Equal(t, []string{"2027-01-01T00:00:30Z v1", "2027-01-01T00:01:00Z v1"}, s.ticksFired())
}

func TestABatchKeepsOnlyWhatMaySucceedLater(t *testing.T) {
	t.Parallel()
	s, q := newEmbedded(t), newSQSStandIn(t)
	call := triggerFunction(t, s.another(shaky(new(atomic.Int64), startsWith("poison"))), q)
	s.activateTriggers(`{type: sqs, when: "input != 'skip'"}`)
	good, poison := newQueued("good", "workflow", "test"), newQueued("poison", "workflow", "test")
	crowded := newQueued(`{"bad": 1}`, strings.Fields("workflow test a 1 b 1 c 1 d 1 e 1 f 1 g 1 h 1 i 1")...)
	require.Equal(t, []string{poison.MessageId}, call("shared",
		newQueued("{}"), newQueued("{}", "workflow", "absent"), newQueued("{}", "workflow", "test", "workspace", "absent"),
		crowded, poison, newQueued("skip", "workflow", "test"), good, good))
	require.Empty(t, call("unregistered", newQueued("{}", "workflow", "test")))
	var reasons []string
	letters, _ := q.contents("dead")
	for _, letter := range letters {
		code, _, _ := strings.Cut(letter.MessageAttributes["agentforge_error"].StringValue, ":")
		reasons = append(reasons, code)
	}
	require.Equal(t, []string{"no_workflow", "not_found", "not_found", "invalid_input", "unknown_queue"}, reasons)
	require.Equal(t, []string{crowded.Body, crowded.MessageId}, []string{letters[3].Body, letters[3].MessageAttributes["idempotency_key"].StringValue})
	require.Len(t, s.triggeredRuns(1), 1)

	// A FIFO queue's group waits for its first message, and one that cannot be moved to the dead letters stays.
	s.configure(fmt.Sprintf("queues: {orders: {url: %q, dead_letter_url: %q}}", q.url+"orders.fifo", q.url+"absent"))
	s.activateTriggers("{type: sqs, queue: orders}")
	first, second, bad := newQueued("poison", "group", "a"), newQueued("second", "group", "a"), newQueued(`{"bad": 1}`, "group", "c")
	require.Equal(t, []string{first.MessageId, second.MessageId, bad.MessageId}, call("orders.fifo", first, second, bad, newQueued("other", "group", "b"), good))
	require.Len(t, s.triggeredRuns(2), 2)
}

func TestDevPollsAQueueOnlyOnceAWorkflowListens(t *testing.T) {
	t.Parallel()
	p, q := newProject(t), newSQSStandIn(t)
	p.env = append(p.env, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL="+q.url)
	p.write("agentforge.yaml", fmt.Sprintf("queues: {orders: {url: %q, dead_letter_url: %q}}", q.url+"orders", q.url+"dead"))
	p.write("test.yaml", triggered("{type: sqs, queue: orders}"))
	p.write("copy.yaml", strings.Replace(triggered("{type: sqs, queue: orders, when: 'input.n == 1'}"), "name: test", "name: copy", 1))
	dev := p.dev()
	s := &stack{t: t, url: dev.url, key: dev.key}
	p.exec(0, "push", "test.yaml")
	p.exec(0, "push", "copy.yaml")
	_, requests := q.contents("orders")
	require.Zero(t, requests)

	p.exec(0, "activate", "copy")
	p.exec(0, "activate", "test")
	twice := newQueued(`{"n": 1}`)
	q.put("orders", newQueued(`{"bad": 1}`), twice, twice, newQueued(`{"n": 2}`))
	require.Eventually(t, func() bool { left, _ := q.contents("orders"); return len(left) == 0 }, time.Minute, 20*time.Millisecond)
	var started []string
	for _, r := range s.triggeredRuns(3) {
		started = append(started, r.Workflow+" "+string(r.Output.Input))
	}
	require.ElementsMatch(t, []string{`copy {"n":1}`, `test {"n":1}`, `test {"n":2}`}, started)
	letters, _ := q.contents("dead")
	require.Len(t, letters, 1)
	require.Equal(t, "test", letters[0].MessageAttributes["workflow"].StringValue)
	shown := p.exec(0, "triggers", "test").stdout.String()
	require.Contains(t, shown, q.url+"orders")
	require.Contains(t, shown, "invalid_input: the input does not fit its schema")
}

func TestTheWorkflowInTheDocsTakesAPostAndATextStaysText(t *testing.T) {
	t.Parallel()
	s := newEmbedded(t)
	greet := strings.Replace(string(firstYAML(t, "../docs/triggers.md")), "name: greet", "name: test", 1)
	for _, c := range []struct{ definition, body, output string }{
		{greet, `{"name": "world"}`, `{"text": "Hello, world"}`},
		{named("triggers: [{type: webhook}]\nnodes: {in: {type: input, schema: {type: string}}, out: {type: output}}\nedges: [in -> out]"), "42", `"42"`},
	} {
		s.activate(s.push(c.definition)).into(t, http.StatusOK, &object{})
		s.settle(&run{ID: s.post("/hooks/test", c.body).delivered(t, "started").ID}).completedWith(t, c.output)
	}
}
