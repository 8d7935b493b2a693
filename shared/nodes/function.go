package nodes

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/code"
	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/workspace"
)

// FunctionEntry is what a user's code must define.
const FunctionEntry = "run"

// Function is a user's code: Starlark, or a registered Lambda.
type Function struct {
	At     finding.Position
	Lambda string `json:"lambda" required:"name one of the workspace's lambdas, or give code or a file" kind:"lambda" doc:"One of the workspace's lambdas."`
	// File is empty for code that is written in place.
	File, Source string
}

var codeFile = regexp.MustCompile(`^[^\n(]+\.(py|star)$`)

// UnmarshalNode reads a file's name, code, or {lambda: NAME}.
func (f *Function) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	switch f.At = node.At; {
	case !node.IsScalar():
		d.Fields(key, node, f)
	case codeFile.MatchString(node.Text) && d.Files != nil:
		var err error
		if f.File, f.Source, err = d.Files.Text(node.Text); err != nil {
			f.File = node.Text
			d.Error(node.At, "missing_file", fmt.Sprintf("%s names the file %q: %v", key, node.Text, err), "put the file beside the workflow")
		}
	default:
		f.Source = node.Text
	}
}

// ReadsContext reports whether the function may use the run's context.
func (f *Function) ReadsContext() bool {
	return f.Lambda != "" || !code.IgnoresContext(f.Source, FunctionEntry)
}

func (f *Function) check(c Check) { f.checkEntry(c, "function", FunctionEntry) }

// checkEntry checks a function that is given under the key.
func (f *Function) checkEntry(c Check, key, entry string) {
	if _, registered := c.Catalogue.Lambdas[f.Lambda]; f.Lambda != "" && !registered {
		fix := "add it under lambdas in " + workspace.FileName
		if len(c.Catalogue.Lambdas) > 0 {
			fix += ", or " + finding.Suggest(f.Lambda, slices.Sorted(maps.Keys(c.Catalogue.Lambdas)))
		}
		c.Block(f.At, "unknown_lambda", fmt.Sprintf("the Lambda %q is not registered", f.Lambda), fix)
	}
	if f.Lambda != "" || c.Reported(f.At) {
		return
	}
	for _, problem := range code.Check(f.Source, entry) {
		problem.Fix = strings.Replace(problem.Fix, "function: {", key+": {", 1)
		if f.File != "" {
			c.Error(finding.Position{File: f.File, Line: problem.Line, Column: problem.Column}, "invalid_function", problem.Problem, problem.Fix)
		} else {
			c.Error(f.At, "invalid_function", fmt.Sprintf("in line %d of the %s: %s", problem.Line, key, problem.Problem), problem.Fix)
		}
	}
}
