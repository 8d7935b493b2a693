package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"agentforge/shared/finding"
	"agentforge/shared/jsonvalue"
	"agentforge/shared/visible"
)

// oneLine keeps a text from passing for further lines of ours.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func writeLine(w io.Writer, format string, args ...any) {
	_, _ = io.WriteString(w, visible.Text(fmt.Sprintf(format, args...))+"\n") // a closed stream cannot be told so
}

// print writes a line of the command's result.
func (a *app) print(format string, args ...any) { writeLine(a.Out, format, args...) }

// note writes a line that is not the result: progress, warnings, hints.
func (a *app) note(format string, args ...any) { writeLine(a.Err, format, args...) }

func (a *app) noteFindings(findings finding.List) {
	for _, f := range findings {
		a.note("%s", f)
	}
}

func (a *app) printJSON(value any) error {
	_, err := io.WriteString(a.Out, visible.Text(jsonvalue.Indented(value))+"\n")
	return err
}

// result prints a value as JSON with --json, and else the line for people.
func (a *app) result(value any, format string, args ...any) error {
	if a.json {
		return a.printJSON(value)
	}
	a.print(format, args...)
	return nil
}

func shortDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// convert reads loosely typed JSON, such as an event's data, into a struct.
func convert(from, into any) {
	if data, err := jsonvalue.Encode(from); err == nil {
		_ = jsonvalue.DecodeInto(data, into) // a field of another type is just not shown
	}
}
