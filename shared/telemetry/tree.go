// Package telemetry makes a run's OpenTelemetry trace from what the store has of it, and sends it over OTLP/HTTP.
// No function that works on a run takes part, so a crash loses no span, and a receiver that is down slows nothing.
package telemetry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/workflow"
)

type subject int

const (
	// ofRun is the run up to its first end, or from a retry up to the next.
	ofRun subject = iota
	ofStep
	// ofItem is an item of a map, or the workflow that a subflow or an agent runs.
	ofItem
	ofCall
	ofWait
)

// span is a stretch of a run's events.
type span struct {
	subject subject
	id      []byte
	parent  *span
	// opening and closing are its first and last events. Closing is nil if it was cut off by the end of what it lies in.
	opening, closing *runs.Event
	start, end       time.Time
	// endSeq is the event with which it is complete, and 0 while it is open.
	endSeq   int
	children []*span
	events   []*runs.Event

	step  runs.StepID
	node  *workflow.Node
	frame runs.Frame
	call  *runs.Call
	// begun is set on a step that has had its node_started; one may wait before that.
	begun bool
	// usage is that of the calls in and under it.
	usage runs.Usage
}

func (s *span) isOpen() bool { return s != nil && s.endSeq == 0 }

// tree folds a run's events into spans. Events are never changed, so the same spans come out each time, with the same ids.
type tree struct {
	run     *runs.Run
	program *workflow.Program
	calls   map[int]*runs.Call
	// complete is the spans that have ended, in the order of their endSeq.
	complete []*span

	root, attempt *span
	steps         map[runs.StepID]*span
	items         map[runs.Scope]*span
	waits         map[string]*span
	// delegated is each agent's latest call of a workflow.
	delegated map[runs.StepID]*span
	// event is the one being folded, and opened counts the spans that it has opened.
	event  *runs.Event
	opened int
}

func grow(history runs.History, program *workflow.Program) *tree {
	t := &tree{
		run: history.Run, program: program, calls: map[int]*runs.Call{},
		steps: map[runs.StepID]*span{}, items: map[runs.Scope]*span{}, waits: map[string]*span{}, delegated: map[runs.StepID]*span{},
	}
	// The calls that a fork has copied have no event here, and so no span: they belong to the run that paid.
	for _, call := range history.Calls {
		t.calls[call.Seq] = call
	}
	for _, event := range history.Events {
		t.event, t.opened = event, 0
		t.fold(event)
	}
	return t
}

func (t *tree) fold(event *runs.Event) {
	id := runs.StepID{Scope: event.Scope, Node: event.Node, Visit: int(number(event.Data["visit"]))}
	waitID, _ := event.Data["wait_id"].(string)
	if t.root == nil {
		t.root = t.open(ofRun, nil, runs.StepID{})
		t.attempt = t.root
	}
	if call := t.calls[event.Seq]; call != nil {
		t.addCall(call)
		return
	}
	switch event.Type {
	case runs.ExecutionQueued, runs.CallStarted:
	case runs.ExecutionRetried:
		// The root may have been sent, and a span cannot be changed.
		t.attempt = t.open(ofRun, t.root, runs.StepID{})
		t.attempt.events = []*runs.Event{event}
	case runs.ExecutionCompleted, runs.ExecutionFailed, runs.ExecutionCancelled:
		t.close(t.attempt, event)
	case runs.NodeStarted:
		if old := t.steps[id]; old.isOpen() && old.begun {
			t.close(old, nil) // it was voided, and is done anew
		}
		t.stepSpan(id).begun = true
	case runs.NodeCompleted, runs.NodeFailed:
		t.closeStep(t.stepSpan(id), event)
	case runs.NodeWaiting:
		t.close(t.waits[waitID], nil)
		t.waits[waitID] = t.open(ofWait, t.stepSpan(id), id)
	case runs.NodeAnswered:
		t.close(t.waits[waitID], event)
	case runs.CallFinished:
		if open := t.delegated[id]; open.isOpen() && event.Data["call"] == open.call.Name {
			t.close(open, event)
		}
	default:
		nearest := []*span{t.waits[waitID], t.steps[id], t.attempt}
		if at := slices.IndexFunc(nearest, (*span).isOpen); at >= 0 {
			nearest[at].events = append(nearest[at].events, event)
		}
	}
}

func (t *tree) open(of subject, parent *span, step runs.StepID) *span {
	t.opened++
	id := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%d/%d", t.run.Workspace, t.run.ID, t.event.Seq, t.opened))
	s := &span{subject: of, id: id[:8], parent: parent, opening: t.event, start: t.event.At, step: step}
	if parent != nil {
		parent.children = append(parent.children, s)
	}
	return s
}

// close also cuts off what is still open inside. The span may be nil.
func (t *tree) close(s *span, closing *runs.Event) {
	if !s.isOpen() {
		return
	}
	s.closing, s.end, s.endSeq = closing, t.event.At, t.event.Seq
	for _, child := range s.children {
		t.close(child, nil)
	}
	if s.subject == ofItem { // no event tells of its end
		s.end = slices.MaxFunc(s.children, func(a, b *span) int { return a.end.Compare(b.end) }).end
	}
	t.complete = append(t.complete, s)
}

func (t *tree) closeStep(s *span, closing *runs.Event) {
	// A step that calls nothing starts and ends in one change, after its work.
	if s.start.Equal(closing.At) && s.begun {
		s.start = latest(s.parent.start, closing.At.Add(-time.Duration(number(closing.Data["duration_ms"]))*time.Millisecond))
	}
	t.close(s, closing)
}

// stepSpan opens one if there is none: a step that a retry or a fork has reopened goes on with no node_started.
func (t *tree) stepSpan(id runs.StepID) *span {
	if !t.steps[id].isOpen() {
		frames, program := id.Scope.Resolve(t.program)
		t.steps[id] = t.open(ofStep, t.itemSpan(frames), id)
		t.steps[id].node = program.Node(id.Node)
	}
	return t.steps[id]
}

// itemSpan returns the span of the innermost frame, or the run's.
func (t *tree) itemSpan(frames []runs.Frame) *span {
	if len(frames) == 0 {
		return t.attempt
	}
	frame := frames[len(frames)-1]
	if !t.items[frame.Scope()].isOpen() {
		parent := t.stepSpan(frame.Step)
		if call := t.delegated[frame.Step]; call.isOpen() {
			parent = call
		}
		item := t.open(ofItem, parent, frame.Step)
		item.frame, t.items[frame.Scope()] = frame, item
	}
	return t.items[frame.Scope()]
}

// addCall takes a call's end from the journal, which also knows of one that ended after its run. Unsettled holds back its span until then.
func (t *tree) addCall(call *runs.Call) {
	s := t.open(ofCall, t.stepSpan(call.Step), call.Step)
	if s.call = call; call.Kind == runs.KindWorkflow && call.Error == nil {
		t.close(t.delegated[call.Step], nil)
		t.delegated[call.Step] = s
		return
	}
	t.close(s, t.event)
	s.end = cmp.Or(call.EndedAt, s.start)
	for above := s; above != nil; above = above.parent {
		if above.usage.Add(call.Usage); above == t.attempt {
			break
		}
	}
}

// unsettled returns the first call that may yet tell what it cost, or nil.
func (t *tree) unsettled(startedAfter time.Time) *span {
	for _, s := range t.complete {
		if call := s.call; call != nil && call.Kind != runs.KindWorkflow && call.State == runs.CallIntended && call.StartedAt.After(startedAfter) {
			return s
		}
	}
	return nil
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// number reads a whole number of an event's data, or gives 0.
func number(value any) (n int64) {
	_ = jsonvalue.DecodeInto([]byte(jsonvalue.Text(value)), &n)
	return n
}
