package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"agentforge/cmd/agentforge/embedded"
	"agentforge/functions/api/wire"
	"agentforge/shared/audit"
	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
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
	// program is nil if findings has errors.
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
	if d.source, err = workflow.PinTemplates(d.source, a.pinTemplate); err != nil {
		return d, err
	}
	if d.configPath, err = a.configFor(filepath.Dir(path)); err != nil {
		return d, err
	}
	config, configFindings, err := embedded.ReadConfig(d.configPath)
	if err != nil {
		return d, err
	}
	program, report := audit.Check(d.source, config)
	d.program, d.findings, d.cost = program, report.Findings, report.Cost
	if d.findings = append(d.findings, configFindings...); configFindings.HasErrors() {
		d.program = nil
	}
	return d, nil
}

// mayBeSaved reports whether a definition names a workflow or an agent that is not beside it, and that a runtime may have.
func (a *app) mayBeSaved(d definition) bool {
	return a.hasRegistry() && slices.ContainsFunc(d.findings, func(f finding.Finding) bool {
		return f.Rule == workflow.UnknownWorkflow || f.Rule == nodes.AgentNotFound
	})
}

// readJSON reads the value of a flag: JSON, @FILE, or - for standard input. It returns nil for "".
func (a *app) readJSON(flag, value string) (json.RawMessage, error) {
	return a.readValue(flag, value, false)
}

// startsAsJSON tells JSON that is broken, or that a shell or a chat has mangled, from plain text such as "[urgent] call back".
var startsAsJSON = regexp.MustCompile("^\\s*(?:```json|['`]*\\s*(?:\\{|\\[\\s*[\\[{\"']))")

// readValue is readJSON, which may also take what is not JSON for plain text.
func (a *app) readValue(flag, value string, mayBeText bool) (_ json.RawMessage, err error) {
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
	if err = report.List().Err(); err == nil {
		return root.JSON(), nil
	}
	text := strings.TrimRight(string(document.ToUTF8(data)), "\r\n")
	switch info, statErr := os.Stat(value); {
	case statErr == nil && !info.IsDir():
		err = fmt.Errorf("%s takes JSON%s; for the file, write @%s", flag, wordIf(mayBeText, " or text"), value)
	case mayBeText && startsAsJSON.MatchString(text):
		err = fmt.Errorf("%w\nif it is meant as plain text, write it as a JSON string", err)
	case mayBeText && text != "" && utf8.ValidString(text):
		return json.RawMessage(jsonvalue.Quote(text)), nil
	}
	return nil, &wire.Problem{Code: "invalid_input", Detail: err.Error()}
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
