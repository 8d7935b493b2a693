package workspace

import (
	"fmt"
	"regexp"

	"agentforge/shared/finding"
)

// DatasetName matches what a dataset may be called, and DatasetNameRule says so in words.
var DatasetName = regexp.MustCompile(`^[A-Za-z][\w-]{0,49}$`)

// DatasetNameRule is the fix for a name that DatasetName does not match.
const DatasetNameRule = "start with a letter, and use up to 50 letters, digits, _ and -"

// Dataset is what the admin says of a dataset, which is the tool knowledge.NAME. One need not be listed to exist.
type Dataset struct {
	At          finding.Position
	Description string `json:"description" doc:"Tells a model what the dataset holds."`
	// Folder, relative to the file, has the documents that the CLI keeps the dataset filled with.
	Folder string `json:"folder" doc:"The folder, relative to this file, whose documents fill the dataset."`
	Trust  string `json:"trust" enum:"trusted,untrusted" default:"untrusted" doc:"Whether its passages may reach a write that no person has seen."`
}

func (d Dataset) check(name string, report finding.Report) {
	if !DatasetName.MatchString(name) {
		report.Error(d.At, "invalid_value", fmt.Sprintf("a dataset cannot be called %q", name), DatasetNameRule)
	}
}
