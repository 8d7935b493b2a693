package interpreter

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentforge/statemachines/asl"
)

// The paths into the context object: one for a Task, and one for a Map.
const (
	tokenPath = "$$.Task.Token"
	itemPath  = "$$.Map.Item.Value"
)

var supportedPath = regexp.MustCompile(`^\$(?:\.\w+|\[\d+\])*$`)

func checkPath(path string) error {
	if !supportedPath.MatchString(path) {
		return fmt.Errorf("the path %q is not supported", path)
	}
	return nil
}

func checkTemplate(template map[string]any, contextPath string) error {
	var problems []error
	for key, value := range template {
		if inner, nested := value.(map[string]any); nested {
			problems = append(problems, checkTemplate(inner, contextPath))
		} else if path, _ := value.(string); strings.HasSuffix(key, ".$") && path != contextPath {
			problems = append(problems, checkPath(path))
		}
	}
	return errors.Join(problems...)
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("$.[]", r) })
}

// lookUp fails on a missing path, as Step Functions does.
func lookUp(value any, path string) (any, error) {
	for _, segment := range segments(path) {
		found := false
		switch container := value.(type) {
		case map[string]any:
			value, found = container[segment]
		case []any:
			index, err := strconv.Atoi(segment)
			if found = err == nil && index < len(container); found {
				value = container[index]
			}
		}
		if !found {
			return nil, &Error{asl.ErrRuntime, fmt.Sprintf("the path %s is not in the state", path)}
		}
	}
	return value, nil
}

// placed returns value with result at the path. It copies what it changes, since branches share a state.
func placed(value any, path []string, result any) any {
	if len(path) == 0 {
		return result
	}
	old, _ := value.(map[string]any)
	object := make(map[string]any, len(old)+1)
	maps.Copy(object, old)
	object[path[0]] = placed(old[path[0]], path[1:], result)
	return object
}

// fill resolves the keys of a template that end in .$. Context is the value of its path into the context object.
func fill(template map[string]any, input, context any) (map[string]any, error) {
	filled := make(map[string]any, len(template))
	for key, value := range template {
		name, isPath := strings.CutSuffix(key, ".$")
		var err error
		switch value := value.(type) {
		case map[string]any:
			filled[name], err = fill(value, input, context)
		case string:
			if filled[name] = value; isPath && strings.HasPrefix(value, "$$") {
				filled[name] = context
			} else if isPath {
				filled[name], err = lookUp(input, value)
			}
		default:
			filled[name] = value
		}
		if err != nil {
			return nil, err
		}
	}
	return filled, nil
}

func matches(rule asl.Rule, input any) (bool, error) {
	if parts := slices.Concat(rule.And, rule.Or); len(parts) > 0 {
		decisive := len(rule.Or) > 0
		for _, part := range parts {
			if holds, err := matches(part, input); err != nil || holds == decisive {
				return holds, err
			}
		}
		return !decisive, nil
	}
	value, err := lookUp(input, rule.Variable)
	if err != nil || rule.NumericGreaterThanPath == "" {
		return value == rule.StringEquals, err
	}
	other, err := lookUp(input, rule.NumericGreaterThanPath)
	left, leftIsNumber := value.(float64)
	right, rightIsNumber := other.(float64)
	return leftIsNumber && rightIsNumber && left > right, err
}
