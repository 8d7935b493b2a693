package cli

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/budget"
	"agentforge/shared/money"
	"agentforge/shared/runs"
)

func actorFlag(command *cobra.Command, actor *string) {
	command.Flags().StringVar(actor, "actor", "", "the `name` of the person who does this (default: you)")
}

func raiseFlags(command *cobra.Command, raise *budget.Raise) {
	command.Flags().Func("add-usd", "raise the limit in `dollars` that was reached by this much", func(dollars string) (err error) {
		raise.USD, err = money.Parse(dollars)
		return err
	})
	command.Flags().Func("add-duration", "raise max_duration by this much `time`, such as 30m", func(text string) error {
		duration, err := budget.ParseDuration(text)
		raise.Seconds = int64(math.Ceil(duration.Seconds()))
		return err
	})
	command.Flags().Int64Var(&raise.Tokens, "add-tokens", 0, "raise max_tokens by this `number`")
	command.Flags().IntVar(&raise.AgentCalls, "add-agent-calls", 0, "raise max_agent_calls by this `number`")
	command.Flags().IntVar(&raise.Steps, "add-steps", 0, "raise max_node_executions by this `number`")
}

func pointFlags(command *cobra.Command, point *runs.Point) {
	command.Flags().StringVar(&point.From, "from", "", "do this `node` again, and all that followed it")
	command.Flags().IntVar(&point.Visit, "visit", 0, "with --from, the `number` of the visit (default: the latest)")
}

// prodCommand is a command that posts its body to the run's route of that name, and follows the run.
func (a *app) prodCommand(verb, short string, body any) *cobra.Command {
	var actor string
	command := &cobra.Command{
		Use:   verb + " RUN",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			return a.prod(ctx, api, args[0], func() (*runs.View, error) { return api.Control(ctx, args[0], verb, actor, body) })
		}),
	}
	actorFlag(command, &actor)
	return command
}

func (a *app) resumeCommand() *cobra.Command {
	var body wire.Resume
	command := a.prodCommand("resume", "Carry on with a run whose process died, that reached a limit, or that goes step by step", &body)
	raiseFlags(command, &body)
	return command
}

func (a *app) retryCommand() *cobra.Command {
	var body wire.Retry
	command := a.prodCommand("retry", "Let a failed run go on from where it failed, with all that it had finished", &body)
	pointFlags(command, &body.Point)
	raiseFlags(command, &body.Raise)
	return command
}

func (a *app) forkCommand() *cobra.Command {
	var how runs.Forking
	var actor, output, script string
	command := &cobra.Command{
		Use:   "fork RUN [FILE]",
		Short: "Start a new run that reuses an old one's steps, up to a node or to what FILE changes",
		Args:  cobra.RangeArgs(1, 2),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) (err error) {
			if how.Output, err = a.readJSON("--output", output); err != nil {
				return err
			}
			if how.Script, err = readScript(script, nil); err != nil {
				return err
			}
			if len(args) == 2 {
				if how.Version, err = a.pushFor(ctx, api, args[0], args[1], how.Version); err != nil {
					return err
				}
			}
			run, err := api.Control(ctx, args[0], "fork", actor, how)
			if err != nil {
				return err
			}
			return a.follow(ctx, api, run, 0)
		}),
	}
	pointFlags(command, &how.Point)
	command.Flags().IntVar(&how.Version, "version", 0, "run this saved `version` (default: the run's own)")
	command.Flags().StringVar(&output, "output", "", "with --from, give that step this output instead of doing it again: `JSON`, @FILE or -")
	command.Flags().StringVar(&script, "script", "", "replace a scripted run's replies with those in this `file`")
	command.Flags().BoolVar(&how.Step, "step", false, "pause before each node")
	actorFlag(command, &actor)
	return command
}

// pushFor saves a file as a version of a run's workflow.
func (a *app) pushFor(ctx context.Context, api *client.Client, id, path string, named int) (int, error) {
	if named != 0 {
		return 0, usagef("give a FILE or --version, not both")
	}
	run, err := api.Run(ctx, id, 0)
	if err != nil {
		return 0, err
	}
	file, err := a.readDraft(path)
	if err != nil {
		return 0, err
	}
	if file.name != run.Workflow {
		return 0, usagef("the run is of %s, but %s is called %s", run.Workflow, path, file.name)
	}
	version, err := a.push(ctx, api, file)
	if err != nil {
		return 0, err
	}
	return version.Version, nil
}

func (a *app) stopCommand() *cobra.Command {
	var body wire.Stop
	var actor, workflow string
	command := &cobra.Command{
		Use:   "stop RUN | --workflow NAME",
		Short: "Cancel a run, or all of a workflow's, and abort the calls in flight",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			if (len(args) == 1) == (workflow != "") {
				return usagef("name a RUN, or a workflow with --workflow")
			}
			if workflow == "" {
				run, err := api.Control(ctx, args[0], "stop", actor, body)
				if err != nil {
					return err
				}
				return a.showRun(run)
			}
			all := wire.Stopped{Runs: []string{}, More: true}
			for all.More {
				stopped, err := api.StopAll(ctx, workflow, actor, body)
				if err != nil {
					return err
				}
				all.Runs, all.More = append(all.Runs, stopped.Runs...), stopped.More
			}
			if len(all.Runs) == 0 {
				return a.result(all, "No run was open.")
			}
			return a.result(all, "%s\nStopped.", strings.Join(all.Runs, "\n"))
		}),
	}
	command.Flags().StringVar(&workflow, "workflow", "", "stop every open run of the workflow with this `name`")
	command.Flags().StringVar(&body.Reason, "reason", "", "`why`, for the run's events")
	actorFlag(command, &actor)
	return command
}
