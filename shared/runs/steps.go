package runs

import (
	"fmt"
	"strings"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/money"
	"agentforge/shared/store"
)

// StepStatus is the state of a step.
type StepStatus string

// The states of a step. Skipped and cancelled are derived by the view, and never stored. Void is stored, and never shown.
const (
	StepReady     StepStatus = "waiting_for_worker"
	StepRunning   StepStatus = "running"
	StepWaiting   StepStatus = "waiting"
	StepCompleted StepStatus = "completed"
	StepFailed    StepStatus = "failed"
	StepSkipped   StepStatus = "skipped"
	StepCancelled StepStatus = "cancelled"
	StepVoid      StepStatus = "void"
)

// Step is a step's checkpoint.
type Step struct {
	StepID
	Status StepStatus  `json:"status"`
	Port   string      `json:"port,omitempty"`
	Input  store.Value `json:"input,omitzero"`
	Output store.Value `json:"output,omitzero"`
	// Context is what the middleware of an input node has left for its workflow.
	Context store.Value `json:"context,omitzero"`
	// Error is set on a map or a subflow as soon as an item has failed it, which stops the others.
	Error     *fault.Error `json:"error,omitempty"`
	Usage     Usage        `json:"usage,omitzero"`
	StartedAt time.Time    `json:"started_at,omitzero"`
	EndedAt   time.Time    `json:"ended_at,omitzero"`
	// CostBefore is the run's cost when the step began, so that its expressions read the same when it is resumed.
	CostBefore money.USD `json:"cost_before,omitempty"`
	// Answered counts the calls that have ended, by their kind and target.
	Answered map[string]int `json:"answered,omitempty"`
	// Verdicts names those of its guardrails that have their event. Cleared is set if they let its answer through as it was.
	Verdicts []string `json:"verdicts,omitempty"`
	Cleared  bool     `json:"cleared,omitempty"`

	// Sources made what came in. For a node that passes that on: those of them that a loop sent back, and the gates on the way.
	Sources  []StepID `json:"sources,omitempty"`
	SentBack []StepID `json:"sent_back,omitempty"`
	Gates    []StepID `json:"gates,omitempty"`

	// Passed, if set, is passed on in place of what came in. Edits is the step whose output it replaces for all that follow.
	Passed store.Value `json:"passed,omitzero"`
	Edits  StepID      `json:"edits,omitzero"`

	// Generation counts the times that the step was voided, to be done anew, and Reopened those that it went on after failing.
	Generation int `json:"generation,omitempty"`
	Reopened   int `json:"reopened,omitempty"`
	// Escalated is a failure on which a person has yet to decide.
	Escalated *fault.Error `json:"escalated,omitempty"`
	// Reused is set if it was copied from the run that this one was forked from.
	Reused bool `json:"reused,omitempty"`

	// Items is set once a map or a subflow has handed out its items, or an agent has called a workflow.
	Items *Items `json:"items,omitempty"`

	Claim Claim `json:"claim,omitzero"`
	// Token wakes the execution of TokenEpoch. It never leaves the store.
	Token      string `json:"token,omitempty"`
	TokenEpoch int    `json:"token_epoch,omitempty"`
}

// Items is what a node runs other nodes for.
type Items struct {
	Count int `json:"count"`
	// Pages holds the values as lists, so that an item reads little more than its own.
	Pages []Page `json:"pages,omitempty"`
	// Reads has, for each node before a map that its node's expressions name, the step whose value that is.
	Reads map[string]StepID `json:"reads,omitempty"`
	// Feedback is why a loop came round to it.
	Feedback []StepID `json:"feedback,omitempty"`
	// Calls are the items of an agent. Failure is why the open one has failed.
	Calls   []WorkflowCall `json:"calls,omitempty"`
	Failure *fault.Error   `json:"failure,omitempty"`
}

// Page is the items from First on.
type Page struct {
	First  int         `json:"first"`
	Values store.Value `json:"values"`
}

// Finished reports whether the step has a port, or is an output that ran. One that failed the run has neither.
func (s *Step) Finished() bool {
	return s != nil && (s.Status == StepCompleted || (s.Status == StepFailed && s.Port != ""))
}

// Named gives a call or a wait another name each time that the step is done anew, and so another idempotency key.
func (s *Step) Named(name string) string {
	if s.Generation == 0 {
		return name
	}
	return fmt.Sprintf("g%d-%s", s.Generation, name)
}

// CountAnswer adds a call to Answered.
func (s *Step) CountAnswer(call *Call) {
	if s.Answered == nil {
		s.Answered = map[string]int{}
	}
	s.Answered[call.Kind+" "+call.Target]++
}

// Answers counts the calls of a kind that have ended: those of one target, or for "" of all.
func (s *Step) Answers(kind, target string) (count int) {
	for called, times := range s.Answered {
		if called == kind+" "+target || (target == "" && strings.HasPrefix(called, kind+" ")) {
			count += times
		}
	}
	return count
}

// Claim is an invocation's lease on a step.
type Claim struct {
	Invocation string    `json:"invocation"`
	Worker     string    `json:"worker,omitempty"`
	Until      time.Time `json:"until"`
}
