package tool

import (
	"context"
	"errors"
	"maps"
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/escape"
	"agentforge/shared/fault"
	"agentforge/shared/finding"
	"agentforge/shared/nodes"
	"agentforge/shared/tools"
	"agentforge/shared/tools/toolport"
)

// payloadArguments makes arguments of what came in. What is no object is the tool's one argument.
func payloadArguments(ctx context.Context, box tools.Box, tool nodes.ToolRef) (map[string]any, error) {
	incoming, err := box.Step.Incoming(ctx)
	if err != nil {
		return nil, err
	}
	arguments, isObject := incoming.Merged().(map[string]any)
	if !isObject {
		name, err := soleArgument(ctx, box, tool)
		if err != nil {
			return nil, err
		}
		arguments = map[string]any{name: incoming.Merged()}
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if arguments[name], err = whole(arguments[name], tool.Languages(box.Step.Config)(name)); err != nil {
			return nil, fault.New(fault.Validation, toolport.InvalidArguments, "the argument %s of %s: %v", name, tool, err)
		}
	}
	return arguments, nil
}

// whole returns a value as all of an argument in a language. An address can be checked, and code cannot.
func whole(value any, language escape.Language) (any, error) {
	if language == escape.None {
		return value, nil
	}
	if language != escape.URL {
		return nil, errors.New("it is code, so a payload cannot give it whole; say how it is made, under input_mapping")
	}
	address, err := language.At("")
	if err != nil {
		return nil, err
	}
	return address(value)
}

func soleArgument(ctx context.Context, box tools.Box, tool nodes.ToolRef) (string, error) {
	described, err := box.Describe(ctx, []nodes.ToolRef{tool})
	if err != nil {
		return "", err
	}
	declared := document.ParseJSON("schema", described[0].Schema, finding.NewReport())
	names, required := declared.Get("properties").Keys(), declared.Get("required")
	switch {
	case required != nil && len(required.Items) == 1:
		return required.Items[0].Text, nil
	case len(names) == 1:
		return names[0], nil
	case len(names) == 0:
		return "input", nil
	}
	return "", fault.New(fault.Validation, toolport.InvalidArguments,
		"the payload is not a JSON object, and %s takes the arguments %q; send an object, or make one in the middleware's before", tool, names)
}
