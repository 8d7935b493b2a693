// Package editor has what a project needs for editors to complete and check its files, with no network.
package editor

import (
	"path"
	"slices"
	"strings"

	"agentforge/cmd/agentforge/flowtest"
	"agentforge/shared/document"
	"agentforge/shared/fileschema"
	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/templates"
	"agentforge/shared/workspace"
)

// Folder holds a project's schemas. It is apart from the data folder, which is not committed.
const Folder = ".schemas"

var (
	// Test is the kind of a workflow's tests, which no server sees.
	Test = fileschema.Kind{Name: "test", Describe: flowtest.Describe}
	// Kinds are all kinds of file.
	Kinds = append(slices.Clone(fileschema.Kinds), Test)
)

// Files returns the schemas by their paths in a project, with slashes.
func Files() map[string][]byte {
	files := map[string][]byte{}
	for _, kind := range Kinds {
		files[pathOf(kind)] = []byte(jsonvalue.Indented(kind.Schema()) + "\n")
	}
	return files
}

// Line returns the comment, with its line end, that gives a YAML file its schema. File is its path in the project, with slashes.
func Line(kind fileschema.Kind, file string) string {
	up := strings.Repeat("../", strings.Count(path.Clean(file), "/"))
	return "# yaml-language-server: $schema=" + up + pathOf(kind) + "\n"
}

// Wire adds the schemas to a new project's files, and starts each of its YAML files with the line for its kind.
func Wire(project map[string]string) {
	for file, text := range project {
		if kind, known := kindOf(file, text); known && !strings.Contains(text, "# yaml-language-server:") {
			project[file] = Line(kind, file) + text
		}
	}
	for file, data := range Files() {
		project[file] = string(data)
	}
}

// kindOf tells nothing of a file that may be a JSON Schema, or a user's data.
func kindOf(file, text string) (_ fileschema.Kind, known bool) {
	if path.Ext(file) != ".yaml" {
		return fileschema.Kind{}, false
	}
	switch root := document.Parse(file, []byte(text), finding.NewReport()); {
	case strings.HasSuffix(file, ".test.yaml"):
		return Test, true
	case path.Base(file) == workspace.FileName:
		return fileschema.Workspace, true
	case path.Base(file) == templates.ScriptFile:
		return fileschema.Script, true
	default:
		return fileschema.Workflow, root.Get("nodes") != nil
	}
}

func pathOf(kind fileschema.Kind) string { return path.Join(Folder, "agentforge-"+kind.Name+".json") }
