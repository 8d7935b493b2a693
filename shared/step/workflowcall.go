package step

import (
	"cmp"
	"context"

	"agentforge/shared/fault"
	"agentforge/shared/runs"
	"agentforge/shared/script"
	"agentforge/shared/workflow"
)

// Delegation makes a call one of a workflow, whose steps the machine runs as an item of the
// calling step. That step gives up its claim meanwhile, and is replayed from its journal afterwards.
type Delegation struct {
	Callee *workflow.Callee
	// Result turns the workflow's output, or else its failure, into the call's result.
	Result func(ItemResult) any
}

// openCall leaves an entry in the journal, and returns errFork unless the call was refused.
func (s *Step) openCall(ctx context.Context, call Call, id runs.CallID) (err error) {
	entry := &runs.Call{CallID: id, Kind: call.Kind, Target: call.Target, Access: call.Access, State: runs.CallIntended}
	if entry.Arguments, err = s.putValue(ctx, call.Arguments); err != nil {
		return err
	}
	if err := s.prepare(ctx, call, entry); err != nil {
		return err
	}
	if entry.State != runs.CallIntended {
		return s.intend(ctx, call, entry, 0)
	}
	err = s.update(ctx, func(c *runs.Change) error {
		c.OpenCall(s.record, entry, call.Delegation.Callee)
		return nil
	})
	if err != nil {
		return err
	}
	frame, _ := s.record.OpenCall(s.Node)
	return s.forkTo(frame)
}

// awaitCall returns errFork while a workflow that the step has called is not at its end.
// It guards the claim, so whoever holds that finds the call ready to be closed.
func (s *Step) awaitCall(ctx context.Context) error {
	frame, open := s.record.OpenCall(s.Node)
	if !open || s.record.Stops(frame) {
		return nil
	}
	steps, err := s.handle.Steps(ctx, frame.Prefix())
	if err != nil || steps.Progress(frame.Program(), frame.Scope()) == runs.Settled {
		return err
	}
	return s.forkTo(frame)
}

// closeCall writes what came of the open call into the journal.
func (s *Step) closeCall(ctx context.Context, call Call, id runs.CallID) error {
	frame, open := s.record.OpenCall(s.Node)
	if !open || s.record.JournalEntry(frame) != id {
		return errYield // another invocation has gone on meanwhile
	}
	output, err := s.outputOfCall(ctx, frame)
	ended := ItemResult{Output: output, Error: fault.As(err)}
	// A scripted model would not heed a gap in its script, and the run would seem to pass.
	if err != nil && (ended.Error == nil || ended.Error.Code == script.Incomplete) {
		return err
	}
	result, err := s.putValue(ctx, call.Delegation.Result(ended))
	if err != nil {
		return err
	}
	return s.update(ctx, func(c *runs.Change) error {
		entry, err := s.handle.Call(ctx, id)
		if err == nil && entry.State == runs.CallIntended {
			c.CloseCall(s.record, entry, result)
			c.Budget.Abandon(frame.Prefix())
			closeAccountsIn(c, frame.Prefix())
		}
		return err
	})
}

// outputOfCall returns a fault if the workflow has failed.
func (s *Step) outputOfCall(ctx context.Context, frame runs.Frame) (any, error) {
	if failure := s.record.Items.Failure; failure != nil {
		return nil, failure
	}
	steps, err := s.handle.Steps(ctx, frame.Prefix())
	if err != nil || steps.Progress(frame.Program(), frame.Scope()) != runs.Settled {
		return nil, cmp.Or[error](err, errYield)
	}
	ended, err := s.resultOf(ctx, steps, frame)
	return ended.Output, err
}

// inputOfCall returns the input of a workflow that an agent has called.
func (s *Step) inputOfCall(ctx context.Context, agent *runs.Step, frame runs.Frame) (any, error) {
	entry, err := s.handle.Call(ctx, agent.JournalEntry(frame))
	if err != nil {
		return nil, err
	}
	var arguments map[string]any
	err = s.handle.Decode(ctx, entry.Arguments, &arguments)
	return frame.Callee.Grant.Input(arguments), err
}

// countCalls notes what the workflows that the step has called were paid for.
func (s *Step) countCalls(ctx context.Context) error {
	if s.record.Items == nil || s.record.Items.Calls == nil {
		return nil
	}
	steps, err := s.handle.Steps(ctx, s.ID.Prefix())
	s.inside = steps.Usage()
	return err
}
