package step

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/runs"
	"agentforge/shared/store"
)

func (s *Step) complete(ctx context.Context, result Result) error {
	if ports := s.Node.Spec.Ports(); result.Port == "" && len(ports) > 0 {
		result.Port = ports[0]
	}
	output, err := s.putValue(ctx, result.Output)
	if err != nil {
		return err
	}
	var passed arrivals
	if s.Node.Type.PassesThrough {
		if passed, err = s.arrivals(ctx); err != nil {
			return err
		}
	}
	return s.update(ctx, func(c *runs.Change) error {
		s.record.Sources, s.record.SentBack, s.record.Gates = passed.forward, latestOfEach(passed.sentBack), passed.gates
		c.Emit(runs.NodeCompleted, s.ID.Node, s.end(c, runs.StepCompleted, result.Port, output))
		if result.Port == "" || s.Node.Flow.Wired(result.Port) {
			return nil
		}
		c.Fail(s.own(fault.New(fault.Fatal, result.Port+"_not_wired", "%s ended on its port %s, which no edge leaves", s.ID.Node, result.Port)))
		return errHalt
	})
}

// fail ends the step on its error port if it falls back, and else fails the run.
func (s *Step) fail(ctx context.Context, failure *fault.Error) (err error) {
	failure = s.own(failure)
	var output store.Value
	if s.Node.FallsBack() {
		output, err = s.putValue(ctx, map[string]any{"error": map[string]any{"code": failure.Code, "message": failure.Message}})
		if err != nil {
			return err
		}
	}
	return s.update(ctx, func(c *runs.Change) error {
		if !s.Node.FallsBack() {
			return s.failRun(c, failure)
		}
		s.record.Error = failure
		c.Emit(runs.NodeFailed, s.ID.Node, s.end(c, runs.StepFailed, nodes.PortError, output))
		return nil
	})
}

func (s *Step) failRun(c *runs.Change, failure *fault.Error) error {
	s.record.Error = failure
	c.Emit(runs.NodeFailed, s.ID.Node, s.end(c, runs.StepFailed, "", store.Value{}))
	c.Fail(failure)
	return errHalt
}

// end closes the step's record, and returns what its event says.
func (s *Step) end(c *runs.Change, status runs.StepStatus, port string, output store.Value) runs.Data {
	r := s.record
	r.Status, r.Port, r.Output, r.EndedAt = status, port, output, c.Now
	r.Claim, r.Token, r.StartedAt = runs.Claim{}, "", cmp.Or(r.StartedAt, c.Now)
	c.Stalls = 0
	c.Budget.Forfeit(s.ID)
	data := runs.Data{"visit": r.Visit, "port": port, "usage": r.Usage, "duration_ms": r.EndedAt.Sub(r.StartedAt).Milliseconds()}
	if r.Error != nil {
		data["error"] = r.Error
	}
	return data
}

// own returns the fault as it may be stored: with this node's id, and without secrets.
func (s *Step) own(failure *fault.Error) *fault.Error {
	stored := *failure
	stored.Node, stored.Message = s.ID.Node, s.Secrets.Redact(failure.Message)
	return &stored
}

// putValue is the one way by which a step's values reach the store.
func (s *Step) putValue(ctx context.Context, value any) (store.Value, error) {
	redacted, err := s.Secrets.RedactValue(value)
	if err != nil {
		return store.Value{}, err
	}
	return s.handle.PutValue(ctx, redacted)
}

// finishRun ends a run in which everything is settled.
func (s *Step) finishRun(ctx context.Context) error {
	var outputs []store.Value
	for _, node := range s.Version.OfType(nodes.OutputType) {
		if visit := s.slots[node.ID].Visit; visit > 0 {
			record, err := s.finished(ctx, runs.StepID{Node: node.ID, Visit: visit})
			if err != nil {
				return err
			}
			outputs = append(outputs, record.Output)
		}
	}
	output, err := s.merge(ctx, outputs)
	if err != nil {
		return err
	}
	err = s.handle.Update(ctx, func(c *runs.Change) error {
		if c.Status == runs.Completed {
			return nil // a duplicate delivery
		}
		if err := s.fence(c.Run); err != nil {
			return err
		}
		if len(outputs) == 0 {
			c.Fail(s.noOutput())
		} else {
			c.Complete(output)
		}
		return nil
	})
	if err == nil && len(outputs) == 0 {
		return errHalt // the execution fails with its run
	}
	return err
}

// merge lays later outputs over earlier ones, field by field where both are objects.
func (s *Step) merge(ctx context.Context, outputs []store.Value) (store.Value, error) {
	if len(outputs) == 1 {
		return outputs[0], nil
	}
	var merged any
	for _, stored := range outputs {
		var output any
		if err := s.handle.Decode(ctx, stored, &output); err != nil {
			return store.Value{}, err
		}
		earlier, earlierIsObject := merged.(map[string]any)
		if later, isObject := output.(map[string]any); isObject && earlierIsObject {
			maps.Copy(earlier, later)
		} else {
			merged = output
		}
	}
	return s.handle.PutValue(ctx, merged)
}

// noOutput explains a run that came to rest early. Only a join can swallow a live edge.
func (s *Step) noOutput() *fault.Error {
	var stuck []string
	for _, node := range s.Version.Graph.Nodes {
		if node.JoinAll && slices.ContainsFunc(node.In, s.slots.Live) {
			stuck = append(stuck, node.ID)
		}
	}
	return fault.New(fault.Fatal, "no_output", "no output node ran, because not every edge into %s (join: all) was live", strings.Join(stuck, ", "))
}
