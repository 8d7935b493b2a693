package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"agentforge/cmd/agentforge/client"
	"agentforge/cmd/agentforge/embedded"
	"agentforge/cmd/agentforge/flowtest"
)

type testFlags struct {
	only, junit, record string
	crash               bool
}

func (a *app) testCommand() *cobra.Command {
	var flags testFlags
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run the cases that lie beside workflows, offline",
		Long: "Run the cases in NAME.test.yaml against NAME.yaml, with scripted models, tools and people.\n" +
			"A PATH is a folder, a workflow or a test file; by default, the current folder.",
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("record") {
				return a.record(command.Context(), flags.record, paths)
			}
			return a.test(command.Context(), paths, flags)
		},
	}
	command.Flags().StringVar(&flags.only, "run", "", "run only the cases whose names match this regular `expression`")
	command.Flags().StringVar(&flags.junit, "junit", "", "also write the results to this `file`, as JUnit XML")
	command.Flags().BoolVar(&flags.crash, "crash", false, "rerun each case with a crash at every checkpoint")
	command.Flags().StringVar(&flags.record, "record", "", "print this `run` as a case, or add it to the tests of the workflow at PATH")
	for _, other := range []string{"run", "junit", "crash"} {
		command.MarkFlagsMutuallyExclusive("record", other)
	}
	return command
}

func (a *app) test(ctx context.Context, paths []string, flags testFlags) error {
	only, err := regexp.Compile(flags.only)
	if err != nil {
		return usagef("--run: %v", err)
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	files, err := flowtest.Find(paths)
	if err != nil {
		return err
	}
	runner, report := flowtest.Runner{Load: a.loadSubject, Attach: Attach, Only: only, Crash: flags.crash}, &flowtest.Report{}
	for _, file := range files {
		suite := runner.Run(ctx, file)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if report.Add(suite); !a.json && len(suite.Lines()) > 0 {
			a.print("%s", strings.Join(suite.Lines(), "\n"))
		}
	}
	if err := writeJUnit(flags.junit, report); err != nil {
		return err
	}
	if report.Passed+report.Failed+report.Invalid == 0 {
		if len(files) > 0 && flags.only != "" {
			return fmt.Errorf("no test was found whose name matches %q", flags.only)
		}
		return fmt.Errorf("no test was found in %s; put cases into NAME.test.yaml, beside NAME.yaml", strings.Join(paths, ", "))
	}
	if err := a.result(report, "\n%s", strings.Join(report.Summary(), "\n")); err != nil || report.Failed+report.Invalid == 0 {
		return err
	}
	return exitFailed
}

func writeJUnit(path string, report *flowtest.Report) error {
	if path == "" {
		return nil
	}
	data, err := report.JUnit()
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func (a *app) loadSubject(path string) (*flowtest.Subject, error) {
	d, err := a.check(path)
	if err != nil {
		return nil, err
	}
	if err := d.findings.Err(); err != nil {
		return nil, err
	}
	config, _, err := embedded.ReadConfig(d.configPath)
	return &flowtest.Subject{Source: d.source, Program: d.program, ConfigPath: d.configPath, Config: config}, err
}

// Attach uploads files as run --file does, and returns the input with their ids.
func Attach(ctx context.Context, api *client.Client, input json.RawMessage, files []string) (json.RawMessage, error) {
	uploads, err := readUploads(files)
	if err != nil {
		return nil, err
	}
	return withUploads(ctx, api, input, uploads)
}

func (a *app) record(ctx context.Context, run string, paths []string) error {
	if run == "" || len(paths) > 1 {
		return usagef("--record takes a run, and at most one workflow")
	}
	var recording *flowtest.Recording
	err := a.connected(ctx, func(ctx context.Context, api *client.Client) (err error) {
		recording, err = flowtest.Record(ctx, api, run)
		return err
	})
	if err != nil {
		return err
	}
	for _, gap := range recording.Gaps {
		a.note("warning: %s", gap)
	}
	if len(paths) == 0 {
		return a.result(map[string]string{"name": recording.Name, "yaml": recording.YAML()}, "%s", strings.TrimSuffix(recording.YAML(), "\n"))
	}
	return a.addCase(ctx, recording, paths[0])
}

// addCase runs the case that it has added, so that what a recording lacks shows at once.
func (a *app) addCase(ctx context.Context, recording *flowtest.Recording, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return usagef("--record adds to the tests of one workflow, and %s is a folder", path)
	}
	file := flowtest.TestFileOf(path)
	path, err := flowtest.WorkflowOf(file)
	if err != nil {
		return err
	}
	subject, err := a.loadSubject(path)
	if err != nil {
		return err
	}
	if subject.Program.Name != recording.Workflow {
		return fmt.Errorf("the run is of %s, and %s is the workflow %s", recording.Workflow, path, subject.Program.Name)
	}
	if err := recording.AddTo(file); err != nil {
		return err
	}
	a.note("Added the case %q to %s", recording.Name, file)
	return a.test(ctx, []string{file}, testFlags{only: "^" + regexp.QuoteMeta(recording.Name) + "$"})
}
