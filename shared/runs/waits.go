package runs

import (
	"context"
	"errors"
	"slices"
	"time"

	"agentforge/shared/store"
)

// Reason is why a step waits.
type Reason string

// The reasons.
const (
	ReasonApproval       Reason = "approval"
	ReasonBudget         Reason = "budget"
	ReasonOutcomeUnknown Reason = "outcome_unknown"
)

// BudgetExceeded is the code of a limit that fails a run or a step, rather than pausing it.
const BudgetExceeded = "budget_exceeded"

// WaitHead names a wait.
type WaitHead struct {
	StepID
	Reason  Reason `json:"reason" enum:"approval,budget,outcome_unknown"`
	ID      string `json:"wait_id"`
	Limit   string `json:"limit,omitempty" enum:"max_cost_usd,max_tokens,max_agent_calls,max_duration,max_node_executions,monthly_usd" doc:"For a budget wait, the limit that was reached."`
	Account string `json:"account,omitempty" doc:"Whose limit that is: run, workspace, or node: or workflow: and a name."`
}

// Action is an answer that a wait takes.
type Action struct {
	Value string `json:"value"`
	Label string `json:"label"`
	// RequiresInput asks for a comment or an input with the answer.
	RequiresInput bool `json:"requires_input,omitempty"`
}

// Wait is a question to a person. Every kind of pause is one.
type Wait struct {
	WaitHead
	Message  string      `json:"message"`
	Actions  []Action    `json:"actions,omitempty"`
	Show     store.Value `json:"show,omitzero"`
	Since    time.Time   `json:"since"`
	Decision *Decision   `json:"decision,omitempty"`
}

// Decision is the one answer to a wait.
type Decision struct {
	Action string `json:"action"`
	Actor  string `json:"actor"`
	// Via is the principal, if it answered in the actor's name.
	Via     string      `json:"via,omitempty"`
	Comment string      `json:"comment,omitempty"`
	Input   store.Value `json:"input,omitzero"`
	At      time.Time   `json:"at"`
}

// WaitID names a step's wait. Name tells its waits apart, and is the same whenever the step is resumed.
func WaitID(step StepID, name string) string { return step.Prefix() + name }

// Wait returns a wait, or nil if it was never opened.
func (h *Handle) Wait(ctx context.Context, id string) (*Wait, error) {
	return store.Read[Wait](ctx, h.session, h.key(waitPrefix+id))
}

// OpenWait makes the step wait, and gives up its claim.
func (c *Change) OpenWait(step *Step, name string, wait Wait) {
	wait.StepID, wait.ID, wait.Since = step.StepID, WaitID(step.StepID, name), c.Now
	step.Status, step.Claim, step.Token = StepWaiting, Claim{}, ""
	c.Save(step)
	c.Waiting = append(c.Waiting, wait.WaitHead)
	c.tx.Put(c.key(waitPrefix+wait.ID), wait)
	c.Emit(NodeWaiting, step.StepID, Data{"reason": wait.Reason, "wait_id": wait.ID, "message": wait.Message})
}

// decide answers an open wait, and returns its step with the token current at the commit.
func (c *Change) decide(ctx context.Context, wait *Wait, decision Decision) (*Step, error) {
	step, err := c.handle.Step(ctx, wait.StepID)
	if err != nil {
		return nil, err
	}
	decision.At = c.Now
	wait.Decision, step.Status = &decision, StepReady
	c.Save(step)
	c.Waiting = slices.DeleteFunc(c.Waiting, func(open WaitHead) bool { return open.ID == wait.ID })
	c.tx.Put(c.key(waitPrefix+wait.ID), wait)
	data := Data{"wait_id": wait.ID, "action": decision.Action, "actor": decision.Actor, "comment": decision.Comment}
	if decision.Via != "" {
		data["via"] = decision.Via
	}
	c.resumedBy = announcement{step: wait.StepID, data: data}
	c.Freshness.Round++
	c.Emit(NodeAnswered, wait.StepID, data)
	return step, nil
}

// Park stores the token of a step that waits, or wakes it at once if it was
// answered in the meantime. One conditional write settles that race.
func (s *Service) Park(ctx context.Context, h *Handle, id StepID, epoch int, token string) error {
	parked := false
	err := h.UpdateStep(ctx, id, func(step *Step) bool {
		parked = step.Status == StepWaiting && step.TokenEpoch <= epoch
		step.Token, step.TokenEpoch = token, epoch
		return parked
	})
	if err != nil || parked {
		return err
	}
	if err := s.Orchestrator.Wake(ctx, token); !errors.Is(err, ErrTokenClosed) {
		return err
	}
	return nil
}

// wake gets a step that was just answered going again.
func (s *Service) wake(ctx context.Context, run *Run, step *Step) error {
	if step.Token != "" && step.TokenEpoch == run.Epoch {
		if err := s.Orchestrator.Wake(ctx, step.Token); !errors.Is(err, ErrTokenClosed) {
			return err
		}
	} else if run.Worker == s.Workers.Self() {
		// An execution that has yet to park the step will find the answer by itself.
		if execution, err := s.Orchestrator.Inspect(ctx, run); execution.Alive || err != nil {
			return err
		}
	}
	return s.Queue.Enqueue(ctx, Dispatch{Ref: run.Ref, After: run.Epoch})
}
