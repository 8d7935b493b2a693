package runs

import (
	"context"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/store"
)

// Answer is a person's answer to the wait of a node.
type Answer struct {
	Node string
	// WaitID may be left out if the node has one open wait.
	WaitID string
	// Decision is complete but for its input and time.
	Decision Decision
	Input    any
}

// actionAliases lets people say what they do, rather than what the port is called.
var actionAliases = map[string]string{"approve": nodes.PortApproved, "reject": nodes.PortRejected}

// Respond records an answer and wakes its step. Of answers that race, exactly one wins.
func (s *Service) Respond(ctx context.Context, ref Ref, answer Answer) (err error) {
	h := s.Open(ref)
	if _, err := h.Run(ctx); err != nil {
		return err
	}
	if answer.Input != nil {
		if answer.Decision.Input, err = h.PutValue(ctx, answer.Input); err != nil {
			return err
		}
	}
	var run *Run
	var step *Step
	err = h.Update(ctx, func(c *Change) error {
		wait, err := h.findOpenWait(ctx, c.Run, answer)
		if err != nil {
			return err
		}
		// A retry of this change must not reach the node's next round.
		answer.WaitID = wait.ID
		decision := answer.Decision
		if decision.Action, err = wait.accept(answer); err != nil {
			return err
		}
		run = c.Run
		step, err = c.decide(ctx, wait, decision)
		return err
	})
	if err != nil {
		return err
	}
	return s.wake(context.WithoutCancel(ctx), run, step)
}

// OpenWaitOf returns the wait that an answer to the node would reach. The id may be empty.
func (s *Service) OpenWaitOf(ctx context.Context, ref Ref, node, id string) (*Wait, error) {
	h := s.Open(ref)
	run, err := h.Run(ctx)
	if err != nil {
		return nil, err
	}
	return h.findOpenWait(ctx, run, Answer{Node: node, WaitID: id})
}

func (h *Handle) findOpenWait(ctx context.Context, run *Run, answer Answer) (*Wait, error) {
	var open []string
	for _, wait := range run.Waiting {
		if wait.Node == answer.Node && (answer.WaitID == "" || answer.WaitID == wait.ID) {
			open = append(open, wait.ID)
		}
	}
	switch len(open) {
	case 0:
		return nil, h.explainNoWait(ctx, answer)
	case 1:
		return h.Wait(ctx, open[0])
	}
	return nil, fault.New(fault.Validation, "wait_id_required", "%s has several open waits; name one of %s", answer.Node, strings.Join(open, ", "))
}

func (h *Handle) explainNoWait(ctx context.Context, answer Answer) error {
	run, version, err := h.Load(ctx)
	if err != nil {
		return err
	}
	if ids := version.AllIDs(); !slices.Contains(ids, answer.Node) {
		return fault.New(fault.Validation, "not_found", "the workflow has no node %q; %s", answer.Node, finding.Suggest(answer.Node, ids))
	}
	waits, _, err := store.List[Wait](ctx, h.service.Table, store.Query{Partition: h.key("").Partition, Prefix: waitPrefix + answer.WaitID})
	if err != nil {
		return err
	}
	waits = slices.DeleteFunc(waits, func(w *Wait) bool { return w.Node != answer.Node || (answer.WaitID != "" && w.ID != answer.WaitID) })
	if len(waits) == 0 {
		return fault.New(fault.Validation, "not_waiting", "%s has no such wait; the run is %s", answer.Node, run.Status)
	}
	last := slices.MaxFunc(waits, func(a, b *Wait) int { return a.Since.Compare(b.Since) })
	if last.Decision == nil && !run.Status.Ended() {
		return fault.New(fault.Validation, "withdrawn", "the question was withdrawn when the map or subflow around it failed")
	}
	if last.Decision == nil {
		return fault.New(fault.Validation, "withdrawn", "the question was withdrawn when the run %s", run.Status)
	}
	return fault.New(fault.Validation, "already_decided", "%s was already answered %q by %s", answer.Node, last.Decision.Action, last.Decision.Actor)
}

// accept returns the action that the answer means, if the wait takes it.
func (w *Wait) accept(answer Answer) (string, error) {
	if len(w.Actions) == 0 {
		return "", fault.New(fault.Validation, "invalid_action", "%s takes no answer; resume the run with a higher %s", w.Node, w.Limit)
	}
	var values []string
	for _, action := range w.Actions {
		values = append(values, action.Value)
	}
	given := answer.Decision.Action
	index := slices.Index(values, given)
	if index < 0 {
		index = slices.Index(values, actionAliases[given])
	}
	if index < 0 {
		return "", fault.New(fault.Validation, "invalid_action", "%s takes no action %q; use one of: %s", w.Node, given, strings.Join(values, ", "))
	}
	if w.Actions[index].RequiresInput && answer.Input == nil && strings.TrimSpace(answer.Decision.Comment) == "" {
		return "", fault.New(fault.Validation, "input_required", "the action %q needs a comment or an input", values[index])
	}
	return values[index], nil
}
