package library

import (
	"fmt"
	"regexp"
	"strings"

	"go.starlark.net/starlark"
)

// respell turns Python's \Z into RE2's \z, and steps over an escaped backslash.
var respell = strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`)

// compiled keeps patterns with the thread, since code calls re in loops.
func compiled(thread *starlark.Thread, source string) (*regexp.Regexp, error) {
	key := "re " + source
	if known, ok := thread.Local(key).(*regexp.Regexp); ok {
		return known, nil
	}
	pattern, err := regexp.Compile(respell.Replace(source))
	if err != nil {
		return nil, fmt.Errorf("re: %w (patterns are RE2, which has no lookaround and no backreferences)", err)
	}
	thread.SetLocal(key, pattern)
	return pattern, nil
}

// find returns, for each match, the start and the end of each group.
func find(thread *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var source, text string
	var limit int
	if err := unpack("pattern", &source, "string", &text, "count", &limit); err != nil {
		return nil, err
	}
	pattern, err := compiled(thread, source)
	if err != nil {
		return nil, err
	}
	return tupleOf(pattern.FindAllStringSubmatchIndex(text, limit), func(offsets []int) starlark.Tuple {
		return tupleOf(offsets, starlark.MakeInt)
	}), nil
}

func groupNames(thread *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var source string
	if err := unpack("pattern", &source); err != nil {
		return nil, err
	}
	pattern, err := compiled(thread, source)
	if err != nil {
		return nil, err
	}
	return starlark.NewList(tupleOf(pattern.SubexpNames(), func(name string) starlark.String { return starlark.String(name) })), nil
}

func quoteRegexp(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var text string
	err := unpack("pattern", &text)
	// A hyphen is special where the result is put into a character class.
	return starlark.String(strings.ReplaceAll(regexp.QuoteMeta(text), "-", `\-`)), err
}

func tupleOf[T any, V starlark.Value](items []T, convert func(T) V) starlark.Tuple {
	tuple := make(starlark.Tuple, len(items))
	for i, item := range items {
		tuple[i] = convert(item)
	}
	return tuple
}
