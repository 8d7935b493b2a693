package templatecheck

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"agentforge/cmd/agentforge/cli"
	"agentforge/cmd/agentforge/flowtest"
	"agentforge/shared/templates"
	"agentforge/shared/workspace"
)

// test writes the package into an empty folder, and runs all its cases there.
func (e *examined) test(ctx context.Context, folder string) (templates.ReviewCheck, error) {
	check := templates.ReviewCheck{Name: "tests"}
	if err := e.Files.Write(folder); err != nil {
		return check, err
	}
	files, err := flowtest.Find([]string{folder})
	if err != nil {
		return check, err
	}
	runner := flowtest.Runner{Attach: cli.Attach, Only: regexp.MustCompile(""), Within: folder, Load: func(path string) (*flowtest.Subject, error) {
		return e.subject(folder, path)
	}}
	report, own, hasOwn := &flowtest.Report{}, templates.TestFile(e.Main()), false
	fail := func(reason string) {
		check.Reasons = append(check.Reasons, strings.ReplaceAll(reason, folder+string(filepath.Separator), ""))
	}
	for _, file := range files {
		suite := runner.Run(ctx, file)
		if report.Add(suite); suite.Error != "" {
			fail(suite.Error)
		}
		hasOwn = hasOwn || (file == filepath.Join(folder, own) && (len(suite.Cases) > 0 || suite.Error != ""))
		for _, result := range suite.Cases {
			for _, failure := range result.Failures {
				fail(fmt.Sprintf("%s: %s: %s", file, result.Name, failure))
			}
		}
	}
	if !hasOwn {
		fail("it has no test case; put at least one into " + own)
	}
	check.Summary = report.Summary()[0]
	return check, nil
}

func (e *examined) subject(folder, path string) (*flowtest.Subject, error) {
	name, err := filepath.Rel(folder, path)
	if err != nil {
		return nil, err
	}
	source, program, findings := e.check(filepath.ToSlash(name))
	subject := &flowtest.Subject{Source: source, Program: program, Config: e.config}
	if _, has := e.Files[workspace.FileName]; has {
		subject.ConfigPath = filepath.Join(folder, workspace.FileName)
	}
	return subject, findings.Err()
}
