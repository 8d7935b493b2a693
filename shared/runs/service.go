// Package runs is the truth about runs: their steps, calls, waits and events.
// An execution only drives a run; whatever happens to it, a new one carries on from here.
package runs

import (
	"context"
	"errors"
	"time"

	"agentforge/shared/secret/vault"
	"agentforge/shared/store"
	"agentforge/shared/versions"
)

// ErrTokenClosed is returned for a task token that no execution is waiting on.
var ErrTokenClosed = errors.New("the task token is closed")

// Orchestrator is the port to what runs state machines.
type Orchestrator interface {
	// Machine names the state machine of a version. It is kept with the run, since a later release may compile otherwise.
	Machine(version *versions.Loaded) (string, error)
	// Start starts the execution of the run's epoch. Starting it twice starts it once.
	Start(ctx context.Context, run *Run, version *versions.Loaded) error
	// Inspect says what has become of the execution of the run's epoch.
	Inspect(ctx context.Context, run *Run) (Execution, error)
	// Stop ends the execution of the run's epoch, if there is one.
	Stop(ctx context.Context, run *Run) error
	// Wake lets the Task that holds the token go on.
	Wake(ctx context.Context, token string) error
}

// Execution is the state of an execution. One that is not alive and has no failure was stopped, or its process died.
type Execution struct {
	Alive   bool
	Failure string
}

// Queue is the port through which runs reach the dispatcher, at least once.
type Queue interface {
	Enqueue(ctx context.Context, message Dispatch) error
}

// Workers tells processes apart, so that one which died need not be waited
// out. Where that cannot be known, as on Lambda, Self is "" and all are alive.
type Workers interface {
	Self() string
	Alive(worker string) bool
}

// Service starts runs, answers their waits and shows them.
type Service struct {
	Table        store.Table
	Blobs        store.Blobs
	Versions     *versions.Service
	Queue        Queue
	Orchestrator Orchestrator
	Alarms       Alarms
	Workers      Workers
	Now          func() time.Time
	// Secrets, if set, recognises the workspaces' own secrets in what people send.
	Secrets *vault.Vault

	locks, lineLocks runLocks
	watchers         watchers
}
