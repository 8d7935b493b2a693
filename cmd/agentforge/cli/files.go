package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentforge/cmd/agentforge/embedded"
	"agentforge/functions/api/wire"
	"agentforge/shared/audit"
	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/script"
	"agentforge/shared/workflow"
)

// readFile refuses early what no request could carry. UTF-16 may take twice the room.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readAll(path, file)
}

func readAll(name string, from io.Reader) ([]byte, error) {
	const most = 4 * wire.MaxBody
	data, err := io.ReadAll(io.LimitReader(from, most+1))
	if len(data) > most {
		return nil, fmt.Errorf("%s is too large: a request may have %d MiB", name, wire.MaxBody>>20)
	}
	return data, err
}

// definition is the file of a workflow or an agent, as far as it can be checked here.
type definition struct {
	source     workflow.Source
	configPath string
	isAgent    bool
	// program is nil for an agent, and if findings has errors.
	program  *workflow.Program
	findings finding.List
	cost     *audit.Cost
}

func readSource(path string) (workflow.Source, error) {
	text, err := readFile(path)
	if err != nil {
		return workflow.Source{}, err
	}
	return workflow.Bundle(filepath.ToSlash(path), text, os.DirFS(filepath.Dir(path))), nil
}

// check validates a file against its workspace file. It needs no data folder.
func (a *app) check(path string) (d definition, err error) {
	if d.source, err = readSource(path); err != nil {
		return d, err
	}
	if d.configPath, err = a.configFor(filepath.Dir(path)); err != nil {
		return d, err
	}
	config, configFindings, err := embedded.ReadConfig(d.configPath)
	if err != nil {
		return d, err
	}
	if d.isAgent = workflow.IsAgent(d.source.Name, d.source.Text); d.isAgent {
		_, d.findings = audit.CheckAgent(d.source, config)
	} else {
		program, report := audit.Check(d.source, config)
		d.program, d.findings, d.cost = program, report.Findings, report.Cost
	}
	if d.findings = append(d.findings, configFindings...); configFindings.HasErrors() {
		d.program = nil
	}
	return d, nil
}

// checkWorkflow is check for the commands that take no agent.
func (a *app) checkWorkflow(path string) (definition, error) {
	d, err := a.check(path)
	if err == nil && d.isAgent {
		err = &wire.Problem{Code: "not_a_workflow", Detail: path + " has no nodes, so it is an agent; bind it from a workflow's node with agent: " + filepath.Base(path)}
	}
	return d, err
}

// mayBeSaved reports whether a definition names a workflow or an agent that is not beside it, and that a runtime may have.
func (a *app) mayBeSaved(d definition) bool {
	_, err := os.Stat(a.dataDir)
	return (a.server != "" || err == nil) && slices.ContainsFunc(d.findings, func(f finding.Finding) bool {
		return f.Rule == workflow.UnknownWorkflow || f.Rule == nodes.AgentNotFound
	})
}

// readJSON reads the value of a flag: JSON, @FILE, or - for standard input. It returns nil for "".
func (a *app) readJSON(flag, value string) (_ json.RawMessage, err error) {
	name, data := flag, []byte(value)
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		name = path
		data, err = readFile(path)
	} else if value == "-" {
		name = "standard input"
		data, err = readAll(name, a.In)
	}
	if value == "" || err != nil {
		return nil, err
	}
	report := finding.NewReport()
	root := document.ParseJSON(name, data, report)
	if err := report.List().Err(); err != nil {
		if _, statErr := os.Stat(value); statErr == nil {
			err = fmt.Errorf("%s takes JSON; for the file, write @%s", flag, value)
		}
		return nil, &wire.Problem{Code: "invalid_input", Detail: err.Error()}
	}
	return root.JSON(), nil
}

// readScript checks a script here, where its findings can point into the file, and returns it as JSON.
func readScript(path string, target *workflow.Workflow) (json.RawMessage, error) {
	if path == "" {
		return nil, nil
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if _, findings := script.Parse(path, data, target); findings.HasErrors() {
		return nil, findings.Err()
	}
	return document.Parse(path, data, finding.NewReport()).JSON(), nil
}
