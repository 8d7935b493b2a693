package flowtest

import (
	"context"
	"fmt"
	"slices"

	"agentforge/functions/api/wire"
	"agentforge/shared/runs"
)

// crashEverywhere reruns a case with a crash after each write in turn, up to the first that does harm.
func (b *bench) crashEverywhere(ctx context.Context, c *Case, order wire.StartRun, calm *outcome) (crashes int, failures []string) {
	for last := calm.View; ; {
		if err := b.makeWay(ctx, last); err != nil {
			return crashes, []string{err.Error()}
		}
		t := b.newTrial(c)
		t.calm, t.crashAfter = calm, crashes+1
		run, crashed, err := b.try(ctx, t, order)
		if !crashed && err == nil {
			return crashes, nil
		}
		last = run
		if crashes++; err != nil {
			failures = []string{err.Error()}
		} else {
			failures = slices.Concat(t.journal.repeated(), changes(calm, newOutcome(run)))
		}
		for i, failure := range failures {
			failures[i] = fmt.Sprintf("after a crash at checkpoint %d: %s", crashes, failure)
		}
		if len(failures) > 0 {
			return crashes, failures
		}
	}
}

// makeWay stops a run that was left waiting, if it may have a key or a slot that the next one needs.
func (b *bench) makeWay(ctx context.Context, run *runs.View) error {
	if run.Status.Ended() || !b.subject.Program.Restricts() {
		return nil
	}
	_, err := b.api.Control(ctx, run.ID, "stop", "", wire.Stop{})
	return err
}

func changes(calm, crashed *outcome) []string {
	result := func(o *outcome) map[string]any {
		fields := map[string]any{"status": o.Status, "output": o.output(), "waiting": o.waiting()}
		if o.Error != nil {
			// How far the other branches came is a race.
			fields["error"] = failure{o.Error.Code, o.Error.Node}
		} else {
			fields["path"], fields["cost_usd"] = o.path(), o.Usage.Cost
		}
		return fields
	}
	return compare("the result", result(calm), result(crashed))
}

// settlement answers for a write that a crash cut off: it happened, with its scripted result.
// A person can give no failure, so a write that is scripted to fail is said not to have happened.
func (o *outcome) settlement(step runs.StepID, name string, attempt int) answer {
	index := slices.IndexFunc(o.calls, func(c call) bool { return c.step == step && c.Name == name && c.Attempt == attempt })
	if index >= 0 {
		if reply := o.calls[index].toolReply(); reply.Result != nil {
			return answer{Action: "result", Input: reply.Result}
		}
	}
	return answer{Action: "repeat"}
}
