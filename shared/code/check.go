package code

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"agentforge/shared/code/library"
	"agentforge/shared/code/python"
)

// Problem is a reason why a source cannot run. Line and Column count from 1.
type Problem struct {
	Line, Column int
	Problem, Fix string
}

// Check finds what keeps entry from being called with two arguments. It runs nothing of the source.
func Check(source, entry string) []Problem {
	file, _, problems := compile("code", source)
	if problems != nil {
		return problems
	}
	found := definitionOf(file, entry)
	fix := fmt.Sprintf("write def %s(value, context):", entry)
	switch {
	case found == nil:
		return []Problem{{1, 1, fmt.Sprintf("the code defines no function %s", entry), fix}}
	case !takesTwo(found):
		return []Problem{{int(found.Def.Line), int(found.Def.Col), fmt.Sprintf("%s must take two arguments", entry), fix}}
	}
	return nil
}

// Binds reports whether the source gives a name a value at its top level, in whatever way.
func Binds(source, name string) bool {
	file, _, problems := compile("code", source)
	if problems != nil {
		return false
	}
	module, _ := file.Module.(*resolve.Module)
	return slices.ContainsFunc(module.Globals, func(global *resolve.Binding) bool { return global.First.Name == name })
}

func definitionOf(file *syntax.File, entry string) (found *syntax.DefStmt) {
	for _, statement := range file.Stmts {
		if def, ok := statement.(*syntax.DefStmt); ok && def.Name.Name == entry {
			found = def
		}
	}
	return found
}

// IgnoresContext reports whether entry surely makes no use of its second argument.
func IgnoresContext(source, entry string) bool {
	file, _, problems := compile("code", source)
	if problems != nil {
		return false
	}
	def := definitionOf(file, entry)
	if def == nil || len(def.Params) < 2 {
		return false
	}
	_, firstIsPlain := def.Params[0].(*syntax.Ident)
	parameter, secondIsPlain := def.Params[1].(*syntax.Ident)
	ignores := firstIsPlain && secondIsPlain
	// The entry's name counts too, since it may be bound to another function.
	syntax.Walk(file, func(node syntax.Node) bool {
		if name, is := node.(*syntax.Ident); is && ignores && name != parameter && name != def.Name {
			ignores = name.Name != entry && name.Name != parameter.Name
		}
		return ignores
	})
	return ignores
}

func takesTwo(def *syntax.DefStmt) bool {
	positional, starred, variadic := 0, false, false
	for _, parameter := range def.Params {
		if star, ok := parameter.(*syntax.UnaryExpr); ok {
			starred, variadic = true, variadic || star.Op == syntax.STAR && star.X != nil
			continue
		}
		if _, required := parameter.(*syntax.Ident); required && (starred || positional >= 2) {
			return false
		}
		if !starred {
			positional++
		}
	}
	return positional >= 2 || variadic
}

func compile(name, source string) (*syntax.File, *starlark.Program, []Problem) {
	var problems []Problem
	lowered, refusals := python.Lower(source, library.Exports)
	for _, refusal := range refusals {
		problems = append(problems, Problem(refusal))
	}
	if problems != nil {
		return nil, nil, problems
	}
	file, program, err := starlark.SourceProgramOptions(library.Dialect, name, lowered.Text, library.Names().Has)
	report := func(at syntax.Position, message string) {
		problems = append(problems, Problem{int(at.Line), lowered.Column(int(at.Line), int(at.Col)), message, fixFor(message)})
	}
	if unresolved, ok := errors.AsType[resolve.ErrorList](err); ok {
		for _, each := range unresolved {
			report(each.Pos, each.Msg)
		}
	} else if malformed, ok := errors.AsType[syntax.Error](err); ok {
		// The parser has read past the end of the line that it complains of.
		if strings.HasPrefix(malformed.Msg, "got newline") && malformed.Pos.Col == 1 && malformed.Pos.Line > 1 {
			malformed.Pos.Line--
		}
		report(malformed.Pos, malformed.Msg)
	} else if err != nil {
		problems = []Problem{{1, 1, err.Error(), python.UseLambda}}
	}
	return file, program, problems
}

func fixFor(message string) string {
	switch {
	case strings.Contains(message, "does not associate"):
		return "write a < b < c as a < b and b < c"
	case strings.Contains(message, "got '**'"):
		return "write a ** b as pow(a, b)"
	case strings.HasPrefix(message, "undefined"):
		return "define it, or " + python.UseLambda
	}
	return "correct the syntax, or " + python.UseLambda
}
