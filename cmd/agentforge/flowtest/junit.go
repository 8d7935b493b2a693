package flowtest

import (
	"encoding/xml"
	"strings"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func problemOf(text string) *junitProblem {
	first, _, _ := strings.Cut(text, "\n")
	return &junitProblem{first, text}
}

// JUnit writes the report as JUnit XML. The encoder replaces the characters that XML cannot hold.
func (r *Report) JUnit() ([]byte, error) {
	root := struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}{junitCounts: junitCounts{r.Passed + r.Failed + r.Invalid, r.Failed, r.Invalid}}
	for _, suite := range r.Suites {
		written := junitSuite{Name: suite.File}
		if suite.Error != "" {
			written.Errors, written.Cases = 1, []junitCase{{Name: suite.File, Class: suite.File, Error: problemOf(suite.Error)}}
		}
		for _, result := range suite.Cases {
			each := junitCase{Name: result.Name, Class: suite.File, Seconds: result.Seconds}
			if !result.Passed {
				each.Failure = problemOf(strings.Join(result.Failures, "\n"))
				written.Failures++
			}
			written.Cases = append(written.Cases, each)
		}
		written.Tests = len(written.Cases)
		root.Suites = append(root.Suites, written)
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}
