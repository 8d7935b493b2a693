package notify

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"agentforge/shared/fault"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/secret"
	"agentforge/shared/step"
	"agentforge/shared/telemetry"
	"agentforge/shared/workspace"
)

const (
	// firstTraceRetry is longer than a command lingers. With waits that grow fourfold up to an hour, the attempts cover about a day.
	firstTraceRetry  = 6 * time.Second
	maxTraceAttempts = 30
	// firstLook is how soon a call that outlasts its run is looked at again.
	firstLook = 500 * time.Millisecond
)

// SendTrace sends the run's spans if they are due. What goes wrong with that is stored with the run; an error is one of the store.
func (h Handler) SendTrace(ctx context.Context, ref runs.Ref) error {
	handle := h.Env.Runs.Open(ref)
	if taken, err := handle.TakeTrace(ctx, lease); !taken {
		return err
	}
	run, err := handle.Run(ctx)
	if err != nil {
		return err
	}
	ctx = run.Logging(ctx, runs.StepID{})
	sending, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(cmp.Or(h.Leaving, context.Background()), cancel)()

	export := &export{Handler: h, handle: handle}
	err = export.send(sending)
	switch failure := fault.As(err); {
	case err == nil:
	case sending.Err() != nil:
		export.Problem, export.Again = "the receiver had not answered when the process ended", firstTraceRetry
	default:
		export.Problem = jsonvalue.Shorten(export.secrets.Redact(err.Error()), maxProblem)
		if failures := run.Tracing.Failures; failures+1 < maxTraceAttempts && !export.refused {
			export.Again = min(max(firstTraceRetry<<(2*min(failures, 5)), cmp.Or(failure, &fault.Error{}).RetryAfter), time.Hour)
		}
	}
	if err := handle.ReleaseTrace(ctx, export.TraceReport); err != nil {
		return err
	}
	if export.Problem != "" {
		slog.WarnContext(ctx, "a trace was not sent", "error", export.Problem, "again", export.Again > 0)
		if h.OnTraceFailed != nil {
			h.OnTraceFailed(run, export.Problem)
		}
	} else if export.Sent > 0 && h.OnTraceSent != nil {
		h.OnTraceSent(ctx, run)
	}
	return nil
}

// export is one attempt to send a trace.
type export struct {
	Handler
	runs.TraceReport
	handle  *runs.Handle
	secrets *secret.Set
	// refused is set if asking again cannot help.
	refused bool
}

func (e *export) send(ctx context.Context) error {
	trace, err := e.prepare(ctx)
	if trace == nil {
		return err
	}
	for trace.More() {
		if err := trace.Send(ctx); err != nil {
			e.refused = isFinal(err)
			return err
		}
		if e.Sent = trace.Sent; trace.More() {
			if err := e.handle.AdvanceTrace(context.WithoutCancel(ctx), trace.Sent, lease); err != nil {
				return err
			}
		}
	}
	if trace.Rejected > 0 {
		e.Problem = fmt.Sprintf("the receiver has dropped %d of the spans", trace.Rejected)
	}
	// A run that is at work again will come to rest again.
	if run := trace.Run; !trace.Unsettled.IsZero() && !run.Status.Active() {
		rested := trace.Events[len(trace.Events)-1].At
		e.Again = min(max(e.Env.Runs.Now().Sub(rested), firstLook), time.Minute)
	}
	return nil
}

func isFinal(err error) bool { return fault.As(err) != nil && fault.As(err).Class != fault.Transient }

// prepare returns nil if traces are turned off.
func (e *export) prepare(ctx context.Context) (*telemetry.Trace, error) {
	run, version, err := e.handle.Load(ctx)
	if err != nil {
		return nil, err
	}
	var config *workspace.Config
	if config, e.secrets, err = e.Env.Resources(ctx, run.Workspace, version.Version.ConfigPath); err != nil {
		return nil, err
	}
	variables, err := e.variables(ctx, run.Workspace)
	if err != nil {
		return nil, err
	}
	to, err := telemetry.Locate(config.Telemetry, variables, e.secrets)
	if to == nil {
		e.Off, e.refused = err == nil, isFinal(err)
		return nil, err
	}
	source := telemetry.Source{Program: version.Program, Blobs: e.Env.Runs.Blobs, Secrets: e.secrets, Captures: config.Telemetry.Captures(), Lost: e.Env.Runs.Now()}
	if e.Env.Runs.Workers.Alive(run.Worker) {
		source.Lost = source.Lost.Add(-step.MaxInvocation)
	}
	if source.History, err = e.handle.History(ctx); err != nil {
		return nil, err
	}
	return to.Prepare(ctx, source), nil
}

func (e *export) variables(ctx context.Context, workspace string) (telemetry.Variables, error) {
	names, err := e.Env.Runs.TelemetryVariables(ctx, workspace)
	if err != nil {
		return nil, err
	}
	loaded, err := secret.Load(ctx, e.Env.Secrets, workspace, names)
	if err != nil {
		return nil, err
	}
	variables := telemetry.Variables{}
	for _, name := range names {
		variables[name] = loaded.Get(name)
	}
	return variables, nil
}
