package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/functions/api/wire"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/runs"
	"agentforge/shared/workflow"
)

type runFlags struct {
	step                   bool
	input, context, script string
	scope, files           []string
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run FILE|NAME",
		Short: "Run a workflow or an agent file until it ends or waits",
		Long:  "Run a workflow or an agent file until it ends or waits. A FILE is saved as a draft version; a NAME runs its active version.",
		Args:  cobra.ExactArgs(1),
		RunE:  func(command *cobra.Command, args []string) error { return a.run(command.Context(), args[0], flags) },
	}
	command.Flags().StringVar(&flags.input, "input", "", "the input: `JSON` or plain text, @FILE, or - for standard input (default {})")
	command.Flags().StringVar(&flags.context, "context", "", "the global context, an object: `JSON` or @FILE")
	command.Flags().StringVar(&flags.script, "script", "", "replace models and tools with the scripted replies in this `file`")
	command.Flags().StringArrayVar(&flags.scope, "scope", nil, "a label of the run, as `KEY=VALUE`; may be repeated")
	command.Flags().BoolVar(&flags.step, "step", false, "pause before each node")
	command.Flags().StringArrayVar(&flags.files, "file", nil, "upload a file as a field of the input: `FIELD=PATH`; may be repeated")
	return a.withEnvironment(command, namesVersion)
}

func (a *app) run(ctx context.Context, target string, flags runFlags) (err error) {
	var file *draft
	var parsed *workflow.Workflow
	if isFile(target) {
		if file, err = a.readDraft(target); err != nil {
			return err
		}
		target, parsed = file.name, file.parsed
	}
	body, err := a.readOrder(flags, parsed)
	if err != nil {
		return err
	}
	uploads, err := readUploads(flags.files)
	if err != nil {
		return err
	}
	return a.connected(ctx, func(ctx context.Context, api *client.Client) error {
		if file != nil {
			version, err := a.push(ctx, api, file)
			if err != nil {
				return err
			}
			body.Version = version.Version
		}
		if body.Input, err = withUploads(ctx, api, body.Input, uploads); err != nil {
			return err
		}
		run, err := api.Start(ctx, target, body)
		if err != nil {
			return err
		}
		return a.follow(ctx, api, run, 0)
	})
}

func isFile(target string) bool {
	info, err := os.Stat(target)
	return (err == nil && !info.IsDir()) || !workflow.NamePattern.MatchString(target) ||
		slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(target)))
}

// takesText reports whether a workflow's input may be plain text. Of one that is not at hand, the server will say.
func takesText(parsed *workflow.Workflow) bool {
	return parsed == nil || parsed.InputSchema().Shape().MayBe("string")
}

func (a *app) readOrder(flags runFlags, parsed *workflow.Workflow) (body wire.StartRun, err error) {
	body.Scope, body.Step = map[string]string{}, flags.step
	for _, label := range flags.scope {
		key, value, _ := strings.Cut(label, "=")
		if body.Scope[key] = value; key == "" || value == "" {
			return body, usagef("--scope %q is not KEY=VALUE", label)
		}
	}
	if body.Input, err = a.readValue("--input", flags.input, takesText(parsed)); err != nil {
		return body, err
	}
	shared, err := a.readJSON("--context", flags.context)
	if err != nil {
		return body, err
	}
	if shared != nil && jsonvalue.DecodeInto(shared, &body.Context) != nil {
		return body, usagef("--context must be a JSON object")
	}
	body.Script, err = readScript(flags.script, parsed)
	return body, err
}

func (a *app) respondCommand() *cobra.Command {
	var body wire.Respond
	var actor, input string
	command := &cobra.Command{
		Use:   "respond RUN NODE --action ACTION",
		Short: "Answer a node that waits, then follow the run",
		Args:  cobra.ExactArgs(2),
		RunE: a.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
			given, err := a.readJSON("--input", input)
			if err != nil {
				return err
			}
			if given != nil {
				body.Input = given
			}
			return a.prod(ctx, api, args[0], func() (*runs.View, error) { return api.Respond(ctx, args[0], args[1], actor, body) })
		}),
	}
	command.Flags().StringVar(&body.Action, "action", "", "the `answer`: approved or rejected, or another that the wait lists")
	actorFlag(command, &actor)
	command.Flags().StringVar(&body.Comment, "comment", "", "a reason, or `feedback` for the next round")
	command.Flags().StringVar(&input, "input", "", "data to go with the answer: `JSON`, @FILE or -")
	command.Flags().StringVar(&body.WaitID, "wait-id", "", "answer only the wait with this `id`")
	_ = command.MarkFlagRequired("action") // fails only for a flag that does not exist
	return command
}

// prod does something to a run, and follows what comes of it.
func (a *app) prod(ctx context.Context, api *client.Client, id string, act func() (*runs.View, error)) error {
	before, err := api.Run(ctx, id, 0)
	if err != nil {
		return err
	}
	run, err := act()
	if err == nil {
		return a.follow(ctx, api, run, before.LastEvent)
	}
	// An answer that is too late has the deadline decide, and the run goes on by that.
	timed := slices.ContainsFunc(before.Waiting, func(w runs.WaitView) bool { return !w.Deadline.IsZero() })
	if problem, refused := errors.AsType[*wire.Problem](err); refused && problem.Code == "already_decided" && timed {
		now, followErr := api.Run(ctx, id, 0)
		if followErr == nil {
			now, _, followErr = a.settle(ctx, api, now, before.LastEvent)
		}
		if followErr != nil {
			return errors.Join(err, followErr)
		}
		a.note("Run %s: %s", id, statusOf(now.Summary))
	}
	return err
}
