package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/runs"
)

// longPoll is how long a run may be silent before we make sure that something still drives it.
const longPoll = 5 * time.Second

// follow shows a run's events after seq until it ends, or waits with nobody here to ask.
func (a *app) follow(ctx context.Context, api *client.Client, run *runs.View, seq int) error {
	id := run.ID
	a.note("Run %s of %s, version %d", id, run.Workflow, run.Version)
	if run.Scripted {
		a.note("This run is scripted: its replies come from a script, no model is called, and nothing is paid.")
	}
	var person *prompter
	if a.Terminal && !a.json {
		person = newPrompter(a)
	}
	for {
		var err error
		if run, seq, err = a.settle(ctx, api, run, seq); err != nil {
			return a.leave(ctx, id, err)
		}
		wait := slices.IndexFunc(run.Waiting, func(w runs.WaitView) bool { return len(w.Actions) > 0 })
		if person == nil || wait < 0 {
			return a.report(run)
		}
		answer, answered := person.ask(ctx, run.Waiting[wait])
		if !answered {
			return a.report(run)
		}
		run, err = api.Respond(ctx, id, run.Waiting[wait].Node, person.askWho(ctx, run.Waiting[wait]), answer)
		if problem, refused := errors.AsType[*wire.Problem](err); refused {
			a.note("%s", problem.Detail)
			run, err = api.Run(ctx, id, 0)
		}
		if err != nil {
			return a.leave(ctx, id, err)
		}
	}
}

// settle shows events until the run is at rest and all of them have been seen.
func (a *app) settle(ctx context.Context, api *client.Client, run *runs.View, seq int) (*runs.View, int, error) {
	return a.settleShowing(ctx, api, run, seq, a.showProgress)
}

func (a *app) settleShowing(ctx context.Context, api *client.Client, run *runs.View, seq int, show func(runs.Event)) (*runs.View, int, error) {
	telling := []string{runs.ExecutionPaused, runs.ExecutionCompleted, runs.ExecutionFailed, runs.ExecutionCancelled, runs.ConcurrencyWaiting}
	for queue := ""; run.Status.Active() || seq < run.LastEvent; {
		page, err := api.Events(ctx, run.ID, seq, longPoll)
		if err == nil && len(page.Items) == 0 {
			_, err = api.Revive(ctx, run.ID)
		}
		if err != nil {
			return nil, seq, err
		}
		worthALook := len(page.Items) == 0
		for _, event := range page.Items {
			show(event)
			seq, worthALook = event.Seq, worthALook || slices.Contains(telling, event.Type)
		}
		if !worthALook && run.Status.Active() {
			continue
		}
		if run, err = api.Run(ctx, run.ID, 0); err != nil {
			return nil, seq, err
		}
		if run.Queue != nil && a.wordQueue(run.Queue) != queue {
			queue = a.wordQueue(run.Queue)
			a.note("%s", queue)
		}
	}
	return run, seq, nil
}

// leave words why a run is no longer followed. It has lost nothing.
func (a *app) leave(ctx context.Context, id string, err error) error {
	if errors.Is(context.Cause(ctx), context.Canceled) {
		err = errors.New("interrupted")
	}
	return fmt.Errorf("%w; to carry on: %s", err, a.hint("runs", "resume", id))
}

// report prints a run that is at rest, and returns its exit status.
func (a *app) report(run *runs.View) error {
	if err := a.showRun(run); err != nil {
		return err
	}
	switch run.Status {
	case runs.Completed:
		return nil
	case runs.WaitingForApproval, runs.Paused:
		return exitWaiting
	default:
		return exitFailed
	}
}
