package workspace

import (
	"fmt"
	"regexp"
	"slices"

	"agentforge/shared/finding"
)

// Command is an argument list that the admin has authorised: the tool command.NAME.
// Its texts may hold {{secret.NAME}}, and its arguments {{args.NAME}}.
type Command struct {
	Declared
	Command              []string          `json:"command" kind:"secret" doc:"The program and its arguments, which may hold {{args.NAME}}."`
	Env                  map[string]string `json:"env" kind:"secret" doc:"The command's environment."`
	Dir                  string            `json:"dir" kind:"secret" doc:"The folder in which it starts."`
	OKExitCodes          []int             `json:"ok_exit_codes" max:"255" doc:"The exit codes that are no failure."`
	AcknowledgeDangerous bool              `json:"acknowledge_dangerous" default:"false" doc:"Accepts a command that starts a shell, destroys data, or the like."`
}

// Piece is a part of a command's argument: the admin's text, or the place of the value with this name.
type Piece struct{ Text, Placeholder string }

var (
	placeholder = regexp.MustCompile(`\{\{\s*args\.([A-Za-z_][\w-]*)\s*\}\}`)
	// Other braces are left alone, since programs such as docker and kubectl have templates of their own.
	nearPlaceholder = regexp.MustCompile(`\{\{\s*(args?|arguments|input|workflow|upstream)\b`)
)

// Pieces splits one of a command's arguments at its placeholders.
func Pieces(argument string) (pieces []Piece) {
	for argument != "" {
		match := placeholder.FindStringSubmatchIndex(argument)
		if match == nil {
			return append(pieces, Piece{Text: argument})
		}
		if match[0] > 0 {
			pieces = append(pieces, Piece{Text: argument[:match[0]]})
		}
		pieces = append(pieces, Piece{Placeholder: argument[match[2]:match[3]]})
		argument = argument[match[1]:]
	}
	return pieces
}

func (c Command) texts() []string { return slices.Concat(c.Command, values(c.Env), []string{c.Dir}) }

func (c Command) check(name string, report finding.Report) {
	c.Declared.check(CommandServer, name, report)
	if len(c.Command) == 0 || c.Command[0] == "" {
		report.Error(c.At, "missing_setting", name+" has no program", `write command: [program, argument, "{{args.NAME}}"]`)
		return
	}
	if slices.ContainsFunc(append(values(c.Env), c.Command[0], c.Dir), nearPlaceholder.MatchString) {
		report.Error(c.At, "invalid_value", "a value would choose the program, folder or environment of "+name,
			"write those out, and use {{args.NAME}} only in the arguments")
	}
	for _, argument := range c.Command[1:] {
		if nearPlaceholder.MatchString(placeholder.ReplaceAllString(argument, "")) {
			report.Error(c.At, "invalid_value", fmt.Sprintf("the argument %q of %s is no placeholder", argument, name),
				"write {{args.NAME}}, with a plain name and no expression")
		}
	}
	if reason := danger(c.Command); reason != "" && !c.AcknowledgeDangerous {
		report.Error(c.At, "dangerous_command", fmt.Sprintf("the command %s %s", name, reason),
			"use a narrower program, or accept the risk with acknowledge_dangerous: true")
	}
}
