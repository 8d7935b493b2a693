// Package editor has what a project needs for editors to complete and check its files, with no network.
package editor

import (
	"path"
	"slices"
	"strings"

	"agentforge/cmd/agentforge/flowtest"
	"agentforge/shared/fileschema"
	"agentforge/shared/jsonvalue"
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

func pathOf(kind fileschema.Kind) string { return path.Join(Folder, "agentforge-"+kind.Name+".json") }
