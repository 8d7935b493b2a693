package step

import (
	"context"
	"encoding/json"
	"time"

	"agentforge/shared/graph"
	"agentforge/shared/runs"
	"agentforge/shared/script"
	"agentforge/shared/secret"
	"agentforge/shared/versions"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// Step is one invocation's view of one visit of a node.
type Step struct {
	ID      runs.StepID
	Node    *workflow.Node
	Version *versions.Loaded
	// Settings are the node's, with the defaults filled in.
	Settings workspace.Defaults

	// These are loaded for nodes that call out. Script is nil unless the run is scripted.
	Config  *workspace.Config
	Secrets *secret.Set
	Script  *script.Script

	env    *Env
	handle *runs.Handle
	epoch  int
	slots  graph.Slots
	claim  runs.Claim
	// run and record are as the last read or write left them.
	run    *runs.Run
	record *runs.Step
	// began is when this invocation first saw the step.
	began time.Time
	// held is set while this invocation may have the claim, and worked once it has spent time on a call.
	held, worked bool
}

func (s *Step) now() time.Time { return s.env.Runs.Now() }

// Workspace is the workspace of the run.
func (s *Step) Workspace() string { return s.run.Workspace }

// fence stops an invocation whose run has ended or has a newer execution.
func (s *Step) fence(run *runs.Run) error {
	if run.Status.Ended() || run.Epoch != s.epoch {
		return errHalt
	}
	return nil
}

// load reads the step's record, and returns an error unless this invocation may work on it.
func (s *Step) load(ctx context.Context, run *runs.Run) error {
	if err := s.fence(run); err != nil {
		return err
	}
	record, err := s.handle.Step(ctx, s.ID)
	if err != nil {
		return err
	}
	if s.began.IsZero() {
		s.began = s.now()
	}
	if record == nil {
		record = &runs.Step{StepID: s.ID, CostBefore: s.run.Usage.Cost}
	}
	s.run, s.record = run, record
	other := record.Claim
	switch {
	case record.Finished():
		return errFinished
	case record.Status == runs.StepWaiting:
		return errWait
	case other.Invocation != s.claim.Invocation && other.Until.After(s.now()) && s.env.Runs.Workers.Alive(other.Worker):
		return errBusy
	}
	return nil
}

// update is a fenced change to the run that also starts and claims the step.
// If change returns a signal, what it wrote is committed and the signal returned.
func (s *Step) update(ctx context.Context, change func(*runs.Change) error) error {
	var then error
	s.held = true // a write that reports an error may still have been made
	err := s.handle.Update(ctx, func(c *runs.Change) error {
		if err := s.load(ctx, c.Run); err != nil {
			return err
		}
		s.record.Status, s.record.Claim = runs.StepRunning, s.claim
		c.Save(s.record)
		if then = s.start(c); then == nil {
			then = change(c)
		}
		if _, commits := then.(signal); commits { //nolint:errorlint // only a bare signal asks for a commit
			return nil
		}
		return then
	})
	if err != nil {
		return err
	}
	s.held = s.record.Claim == s.claim
	return then
}

func (s *Step) start(c *runs.Change) error {
	if !s.record.StartedAt.IsZero() {
		return nil
	}
	if err := s.countStep(c); err != nil {
		return err
	}
	s.record.StartedAt = s.began
	c.Emit(runs.NodeStarted, s.ID.Node, runs.Data{"visit": s.ID.Visit, "type": s.Node.Type.Name})
	return nil
}

// release gives up the claim on an unfinished step, so that the next invocation need not wait for it to expire.
func (s *Step) release(ctx context.Context) error {
	if !s.held {
		return nil
	}
	return s.handle.UpdateStep(ctx, s.ID, func(record *runs.Step) bool {
		mine := record.Claim.Invocation == s.claim.Invocation
		record.Status, record.Claim = runs.StepReady, runs.Claim{}
		return mine
	})
}

func (s *Step) loadResources(ctx context.Context) (err error) {
	if s.Config, err = s.env.Registry.Config(ctx, s.run.Workspace, s.Version.Version.ConfigPath); err != nil {
		return err
	}
	names := append(secret.Names(s.Config.Texts()...), workspace.OpenAIKey)
	if s.Secrets, err = secret.Load(ctx, s.env.Secrets, s.run.Workspace, names); err != nil || !s.run.Scripted {
		return err
	}
	request, err := s.handle.Request(ctx)
	if err != nil {
		return err
	}
	var source json.RawMessage
	if err := s.handle.Decode(ctx, request.Script, &source); err != nil {
		return err
	}
	parsed, findings := script.Parse("script", source, nil)
	s.Script = parsed
	return findings.Err()
}

// Setting reads a value that is configured like a secret but is none, such as a base URL.
func (s *Step) Setting(ctx context.Context, name string) (string, error) {
	return s.env.Secrets.Secret(ctx, s.run.Workspace, name)
}
