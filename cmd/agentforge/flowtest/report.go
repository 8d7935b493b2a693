package flowtest

import (
	"fmt"
	"strings"
)

// Report is what came of all test files.
type Report struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	// Invalid counts the files of which no case could be run.
	Invalid int     `json:"invalid"`
	Suites  []Suite `json:"suites"`
}

// Add counts a suite in.
func (r *Report) Add(suite Suite) {
	if r.Suites = append(r.Suites, suite); suite.Error != "" {
		r.Invalid++
	}
	for _, result := range suite.Cases {
		if result.Passed {
			r.Passed++
		} else {
			r.Failed++
		}
	}
}

// Lines words a suite for people.
func (s Suite) Lines() (lines []string) {
	if s.Error != "" {
		return append([]string{"FAIL  " + s.File}, indented(s.Error)...)
	}
	for _, warning := range s.Findings {
		lines = append(lines, warning.String())
	}
	for _, result := range s.Cases {
		verdict, effort := "ok  ", fmt.Sprintf("%.2f s", result.Seconds)
		if !result.Passed {
			verdict = "FAIL"
		}
		if result.Crashes > 0 {
			effort += fmt.Sprintf(", crashes: %d", result.Crashes)
		}
		lines = append(lines, fmt.Sprintf("%s  %s: %s (%s)", verdict, s.File, result.Name, effort))
		for _, failure := range result.Failures {
			lines = append(lines, indented(failure)...)
		}
	}
	return lines
}

func indented(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, "      "+line)
	}
	return lines
}

// Summary words the counts, and what no case covers.
func (r *Report) Summary() []string {
	lines := []string{fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)}
	if r.Invalid > 0 {
		lines[0] += fmt.Sprintf(", and %d of %d files could not be run", r.Invalid, len(r.Suites))
	}
	for _, suite := range r.Suites {
		c := suite.Coverage
		if c == nil {
			continue
		}
		lines = append(lines, fmt.Sprintf("%s covers %d of %d nodes and %d of %d edges",
			suite.File, c.Nodes-len(c.UncoveredNodes), c.Nodes, c.Edges-len(c.UncoveredEdges), c.Edges))
		for _, node := range c.UncoveredNodes {
			lines = append(lines, "  no case reaches "+node)
		}
		for _, edge := range c.UncoveredEdges {
			lines = append(lines, "  no case takes "+edge)
		}
	}
	return lines
}
