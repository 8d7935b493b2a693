package runs

import (
	"context"
	"log/slog"

	"agentforge/shared/logs"
)

// Logging returns a context whose lines name the run.
func (r Ref) Logging(ctx context.Context) context.Context {
	return logs.With(ctx, "workspace", r.Workspace, "run", r.ID)
}

// Logging returns a context whose lines name the run and its trace, and the step unless that is empty.
func (r *Run) Logging(ctx context.Context, step StepID) context.Context {
	return logs.With(r.Ref.Logging(ctx), "workflow", r.Workflow, "trace_id", r.TraceID(), "node", step.Node, "scope", string(step.Scope))
}

// logEnds follows the commit, so that an end is logged once however often its change was tried. It logs no value of the run.
func (c *Change) logEnds(ctx context.Context) {
	for _, step := range c.saved {
		if !step.EndedAt.Equal(c.Now) || (step.Status != StepCompleted && step.Status != StepFailed) {
			continue
		}
		fields := append(step.Usage.logged(), "visit", step.Visit, "port", step.Port, "duration_ms", c.Now.Sub(step.StartedAt).Milliseconds())
		if step.Error != nil {
			fields = append(fields, "code", step.Error.Code)
		}
		slog.InfoContext(c.Logging(ctx, step.StepID), "step "+string(step.Status), fields...)
	}
	if c.final || !c.Status.Ended() {
		return
	}
	level, at, fields := slog.LevelInfo, StepID{}, append(c.Usage.logged(), "duration_ms", c.Now.Sub(c.CreatedAt).Milliseconds())
	if c.Error != nil {
		at.Node, fields = c.Error.Node, append(fields, "code", c.Error.Code)
	}
	if c.Status == Failed {
		level = slog.LevelWarn
	}
	// The stack's alarm counts the lines that say "run failed".
	slog.Log(c.Logging(ctx, at), level, "run "+string(c.Status), fields...)
}

func (u Usage) logged() []any {
	if u == (Usage{}) {
		return nil
	}
	return []any{"input_tokens", u.InputTokens, "output_tokens", u.OutputTokens, "cost_usd", u.Cost}
}
