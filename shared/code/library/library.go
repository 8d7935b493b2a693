// Package library is what user code finds predeclared: the parts of Python's
// builtins, json, re and math that Starlark lacks or spells otherwise.
package library

import (
	"embed"
	"maps"
	"strings"
	"sync"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Dialect turns on all that brings Starlark closer to Python.
var Dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

//go:embed *.star
var sources embed.FS

// Names returns the predeclared names. Those like __this__ are for lowered code, where a user's name cannot hide them.
var Names = sync.OnceValue(func() starlark.StringDict {
	names := load("builtins.star")
	for module, members := range modules() {
		names[module] = &starlarkstruct.Module{Name: module, Members: members}
		names["__"+module+"__"] = names[module]
	}
	return names
})

var modules = sync.OnceValue(func() map[string]starlark.StringDict {
	mathMembers := maps.Clone(math.Module.Members)
	maps.Copy(mathMembers, load("math.star"))
	return map[string]starlark.StringDict{
		"json": {"loads": json.Module.Members["decode"], "dumps": builtin("dumps", dumps)},
		"math": mathMembers,
		"re":   load("re.star"),
	}
})

// Exports returns the names in a module, or nil if there is no such module.
func Exports(module string) []string {
	if members, ok := modules()[module]; ok {
		return members.Keys()
	}
	return nil
}

// load returns the public names of one of our own files.
func load(file string) starlark.StringDict {
	source, err := sources.ReadFile(file)
	if err != nil {
		panic(err)
	}
	names, err := starlark.ExecFileOptions(Dialect, &starlark.Thread{}, "<"+file+">", source, starlark.StringDict{
		"_starlark":     &starlarkstruct.Module{Name: "starlark", Members: starlark.Universe},
		"_math":         math.Module,
		"_object":       starlark.NewBuiltin("object", starlarkstruct.MakeModule),
		"_format":       builtin("format", format),
		"_find":         builtin("re", find),
		"_group_names":  builtin("re", groupNames),
		"_quote_regexp": builtin("escape", quoteRegexp),
	})
	if err != nil {
		panic(err)
	}
	maps.DeleteFunc(names, func(name string, _ starlark.Value) bool {
		return strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
	})
	return names
}

// unpacker reads a builtin's arguments, as starlark.UnpackArgs does.
type unpacker func(pairs ...any) error

func builtin(name string, body func(*starlark.Thread, unpacker) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return body(thread, func(pairs ...any) error { return starlark.UnpackArgs(name, args, kwargs, pairs...) })
	})
}
