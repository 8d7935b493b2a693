package flowtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/script"
	"agentforge/shared/workflow"
	"agentforge/shared/workspace"
)

// Subject is a valid workflow, and its workspace file.
type Subject struct {
	Source     workflow.Source
	Program    *workflow.Program
	ConfigPath string
	Config     *workspace.Config
}

// Case is one run of a workflow, and what must come of it.
type Case struct {
	// Script holds the case's own replies, all of which must be asked for.
	script.Script
	Input      *document.Node      `json:"input" doc:"The run's input."`
	Context    map[string]any      `json:"context" doc:"The run's context."`
	Scope      map[string]string   `json:"scope" doc:"The run's labels."`
	Files      map[string]paths    `json:"files" doc:"Files to upload into the input: a path or a list of them, by field."`
	ScriptFile string              `json:"script" kind:"file" doc:"A script file, over which models and tools are laid."`
	People     map[string][]answer `json:"people" doc:"What people answer, in order, by a node's id or a step's name."`
	Expect     expectation         `json:"expect" doc:"What must come of the run."`

	name, folder string
	// replies is the whole script, as the run is given it.
	replies json.RawMessage
}

// paths is one path, or a list of them.
type paths struct {
	all    []string
	listed bool
}

// UnmarshalNode implements document.Unmarshaler.
func (p *paths) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	if p.listed = node.Kind == document.List; p.listed {
		d.Decode(key, node, &p.all)
	} else if d.Expect(key, node, document.String) {
		p.all = []string{node.Text}
	}
}

// readCases returns a test file's cases in its order. They are of no use if there are errors.
func readCases(file string, data []byte, subject *Subject, within string) ([]*Case, finding.List) {
	d := document.Decoder{Report: finding.NewReport()}
	root := document.Parse(file, data, d.Report)
	if root == nil {
		return nil, d.List()
	}
	var top testFile
	if d.Fields("the test file", root, &top); top.Cases == nil || !d.Expect("cases", top.Cases, document.Map) {
		return nil, d.List()
	}
	var cases []*Case
	for _, field := range top.Cases.Fields {
		c := &Case{name: field.Key, folder: filepath.Dir(file)}
		d.Fields(fmt.Sprintf("the case %q", c.name), field.Value, c)
		if outside := c.outside(within); outside != "" {
			d.Error(field.At, "unknown_file", fmt.Sprintf("the case names %q, which is outside the template", outside), "put the file into its folder")
			continue
		}
		checkNames(d, field.Value, subject.Program.AllIDs())
		c.replies = withoutDelays(c.wholeScript(d, field.Value, subject), subject).JSON()
		cases = append(cases, c)
	}
	return cases, d.List()
}

// nodeOf is the id of the node behind a label such as workers[2] or summary/draft.
func nodeOf(label string) string {
	id, _, _ := strings.Cut(path.Base(label), "[")
	return id
}

// isTool tells a tool's name from a step's label, which has no dot.
func isTool(key string) bool { return strings.Contains(key, ".") }

func checkNames(d document.Decoder, node *document.Node, ids []string) {
	for _, byLabel := range []*document.Node{node.Get("models"), node.Get("people"), node.Get("expect").Get("calls")} {
		if byLabel == nil {
			continue
		}
		for _, field := range byLabel.Fields {
			if id := nodeOf(field.Key); !isTool(field.Key) && !slices.Contains(ids, id) {
				d.Error(field.At, "unknown_node", fmt.Sprintf("%q is not a node", field.Key), finding.Suggest(id, ids))
			}
		}
	}
}

// wholeScript lays the case's own replies over those of its script file.
func (c *Case) wholeScript(d document.Decoder, node *document.Node, subject *Subject) *document.Node {
	if live := node.Get("live_tools"); live != nil {
		d.Error(live.At, "live_tools", "a test calls no real tool", "give its replies under tools")
	}
	var base *document.Node
	if c.ScriptFile != "" {
		base = readScript(d, c.locate(c.ScriptFile), node.Get("script").At, subject)
	}
	whole := &document.Node{Kind: document.Map}
	for _, key := range []string{"models", "tools"} {
		if replies := document.Overlay(base.Get(key), node.Get(key)); replies != nil {
			whole.Fields = append(whole.Fields, document.Field{Key: key, Value: replies})
		}
	}
	return whole
}

func readScript(d document.Decoder, file string, namedAt finding.Position, subject *Subject) *document.Node {
	data, err := os.ReadFile(file)
	if err != nil {
		d.Error(namedAt, "unknown_file", fmt.Sprintf("the script cannot be read: %v", err), "name it from the test file's folder")
		return nil
	}
	root := document.Parse(file, data, d.Report)
	if root == nil {
		return nil
	}
	d.Fields("the script", root, &script.Script{})
	checkNames(d, root, subject.Program.AllIDs())
	if live := root.Get("live_tools"); live != nil {
		d.Warn(live.At, "live_tools", "a test calls no real tool, so live_tools is ignored", "give their replies under tools in the case")
	}
	return root
}

func (c *Case) locate(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(c.folder, file)
}

// outside returns a file that the case names and that does not lie in the folder, or "". The folder "" has every file.
func (c *Case) outside(folder string) string {
	named := []string{c.ScriptFile}
	for field, given := range c.Files {
		// What follows an = in a field's name would be taken for the start of the path.
		if named = append(named, given.all...); folder != "" && strings.Contains(field, "=") {
			return field
		}
	}
	for _, file := range named {
		if below, err := filepath.Rel(folder, c.locate(file)); folder != "" && (err != nil || !filepath.IsLocal(below)) {
			return file
		}
	}
	return ""
}

// uploads lists the case's files as FIELD=PATH.
func (c *Case) uploads() (uploads []string) {
	for field, given := range c.Files {
		if given.listed {
			field += "[]"
		}
		for _, file := range given.all {
			uploads = append(uploads, field+"="+c.locate(file))
		}
	}
	return uploads
}

// testFile is the top of a test file.
type testFile struct {
	Cases *document.Node `json:"cases" required:"add cases, each under its name" doc:"The cases, each under its name."`
}
