package runs

import (
	"fmt"
	"time"

	"agentforge/shared/budget"
	"agentforge/shared/fault"
	"agentforge/shared/money"
	"agentforge/shared/store"
	"agentforge/statemachines/task"
)

// Status is the state of a run.
type Status string

// The states of a run. It is waiting or paused only once nothing else in it can go on.
const (
	Queued             Status = "queued"
	Running            Status = "running"
	WaitingForApproval Status = "waiting_for_approval"
	Paused             Status = "paused"
	Completed          Status = "completed"
	Failed             Status = "failed"
	Cancelled          Status = "cancelled"
)

// Active reports whether the run should have an execution.
func (s Status) Active() bool { return s == Queued || s == Running }

// Ended reports whether the run is over.
func (s Status) Ended() bool { return s == Completed || s == Failed || s == Cancelled }

// Ref names a run.
type Ref struct {
	Workspace string `json:"workspace"`
	ID        string `json:"id"`
}

// A run's items share one partition.
func (r Ref) key(sort string) store.Key {
	return store.Key{Partition: store.Partition(r.Workspace, "run", r.ID), Sort: sort}
}

const (
	runSort      = "run"
	requestSort  = "request"
	stepPrefix   = "step#"
	callPrefix   = "call#"
	waitPrefix   = "wait#"
	eventPrefix  = "event#"
	noticePrefix = "notice#"
	readPrefix   = "read#"
)

// Run is a run's own record. Every step rewrites it, so it holds nothing large.
type Run struct {
	Ref
	Workflow  string            `json:"workflow"`
	Version   int               `json:"version"`
	Status    Status            `json:"status"`
	Scope     map[string]string `json:"scope,omitempty"`
	Scripted  bool              `json:"scripted,omitempty"`
	Stepping  bool              `json:"stepping,omitempty"`
	Origin    *Origin           `json:"forked_from,omitempty"`
	StoppedBy string            `json:"stopped_by,omitempty"`
	StartedBy string            `json:"started_by"`
	CreatedAt time.Time         `json:"created_at"`
	EndedAt   time.Time         `json:"ended_at,omitzero"`
	Output    store.Value       `json:"output,omitzero"`
	Error     *fault.Error      `json:"error,omitempty"`

	// Epoch counts executions. Only the latest may start anything.
	Epoch   int       `json:"epoch"`
	EpochAt time.Time `json:"epoch_at,omitzero"`
	Machine string    `json:"machine,omitempty"`
	Worker  string    `json:"worker,omitempty"`
	// Stalls counts the executions that have failed since a step or call last finished.
	Stalls    int `json:"stalls,omitempty"`
	LastEvent int `json:"last_event"`
	// Rewinds counts the changes that retries have made.
	Rewinds int `json:"rewinds,omitempty"`

	Usage     Usage         `json:"usage"`
	Budget    budget.Ledger `json:"budget,omitzero"`
	Freshness Freshness     `json:"freshness,omitzero"`
	Waiting   []WaitHead    `json:"waiting,omitempty"`

	// Heard is set if the workspace wanted to hear of runs when this one started, and Noticed once it has a notice.
	Heard   bool     `json:"heard,omitempty"`
	Noticed bool     `json:"noticed,omitempty"`
	Unsent  []Unsent `json:"unsent,omitempty"`
	// DueAt is the earliest of its deadlines and unsent notices.
	DueAt time.Time `json:"due_at,omitzero"`
}

// ExecutionName names the run's latest execution.
func (r *Run) ExecutionName() string { return fmt.Sprintf("%s-%d", r.ID, r.Epoch) }

// MachineInput is the input of the run's latest execution.
func (r *Run) MachineInput() task.Input {
	return task.Input{Execution: task.Execution{Workspace: r.Workspace, Run: r.ID, Epoch: r.Epoch}}
}

// Request is what a run was started with.
type Request struct {
	Input   store.Value `json:"input"`
	Context store.Value `json:"context,omitzero"`
	Script  store.Value `json:"script,omitzero"`
}

// Usage is what models were paid for.
type Usage struct {
	InputTokens       int64     `json:"input_tokens"`
	OutputTokens      int64     `json:"output_tokens"`
	CachedInputTokens int64     `json:"cached_input_tokens,omitempty" doc:"A part of input_tokens."`
	ReasoningTokens   int64     `json:"reasoning_tokens,omitempty" doc:"A part of output_tokens."`
	Cost              money.USD `json:"cost_usd"`
	Unpriced          bool      `json:"unpriced,omitempty" doc:"A model had no price or reported no tokens, so cost_usd leaves it out."`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.CachedInputTokens += other.CachedInputTokens
	u.ReasoningTokens += other.ReasoningTokens
	u.Cost += other.Cost
	u.Unpriced = u.Unpriced || other.Unpriced
}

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
	// Error is set on a map or a subflow as soon as an item has failed it, which stops the others.
	Error     *fault.Error `json:"error,omitempty"`
	Usage     Usage        `json:"usage,omitzero"`
	StartedAt time.Time    `json:"started_at,omitzero"`
	EndedAt   time.Time    `json:"ended_at,omitzero"`
	// CostBefore is the run's cost when the step began, so that its expressions read the same when it is resumed.
	CostBefore money.USD `json:"cost_before,omitempty"`
	// Answered counts the calls that have ended, by their kind and target.
	Answered map[string]int `json:"answered,omitempty"`

	// For a node that passes values on: the steps that made them, those of them that a loop sent back, and the gates on the way.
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

	// Items is set once a map or a subflow has handed out its items.
	Items *Items `json:"items,omitempty"`

	Claim Claim `json:"claim,omitzero"`
	// Token wakes the execution of TokenEpoch. It never leaves the store.
	Token      string `json:"token,omitempty"`
	TokenEpoch int    `json:"token_epoch,omitempty"`
}

// Items is what a map or a subflow runs its nodes for.
type Items struct {
	Count int `json:"count"`
	// Pages holds the values as lists, so that an item reads little more than its own.
	Pages []Page `json:"pages,omitempty"`
	// Reads has, for each node before a map that its node's expressions name, the step whose value that is.
	Reads map[string]StepID `json:"reads,omitempty"`
	// Feedback is why a loop came round to it.
	Feedback []StepID `json:"feedback,omitempty"`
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

// CountAnswer adds a call to Answered.
func (s *Step) CountAnswer(called string) {
	if s.Answered == nil {
		s.Answered = map[string]int{}
	}
	s.Answered[called]++
}

// Claim is an invocation's lease on a step.
type Claim struct {
	Invocation string    `json:"invocation"`
	Worker     string    `json:"worker,omitempty"`
	Until      time.Time `json:"until"`
}
