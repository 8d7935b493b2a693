// Package interpreter runs the ASL that the compiler emits, in process, as
// Step Functions would. It refuses all other ASL, knows nothing of workflows,
// and keeps nothing durable: the store is the truth, an execution is disposable.
package interpreter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentforge/statemachines/asl"
)

// Machine is a definition that has been checked. It can run many executions at once.
type Machine struct {
	start  string
	states map[string]*state
}

type state struct {
	*asl.State
	branches []*Machine
}

// Load reads a definition.
func Load(definition []byte) (*Machine, error) {
	parsed, err := asl.Parse(definition)
	if err != nil {
		return nil, fmt.Errorf("unsupported state machine: %w", err)
	}
	return load(parsed)
}

func load(parsed *asl.Machine) (*Machine, error) {
	m := &Machine{start: parsed.StartAt, states: map[string]*state{}}
	for _, source := range parsed.States {
		m.states[source.Name] = &state{State: source}
	}
	if m.states[m.start] == nil {
		return nil, fmt.Errorf("the first state, %q, does not exist", m.start)
	}
	for _, source := range parsed.States {
		if err := m.check(m.states[source.Name]); err != nil {
			return nil, fmt.Errorf("state %q: %w", source.Name, err)
		}
	}
	return m, nil
}

func (m *Machine) check(s *state) error {
	var targets []string
	var problems []error
	switch s.Type {
	case asl.Task:
		if s.Resource != asl.Invoke && s.Resource != asl.InvokeAndWait {
			return fmt.Errorf("the resource %q is not supported", s.Resource)
		}
	case asl.Choice:
		for _, rule := range s.Choices {
			targets, problems = append(targets, rule.Next), append(problems, checkRule(rule))
		}
		targets = append(targets, s.Default)
	case asl.Parallel:
		for _, source := range s.Branches {
			branch, err := load(source)
			s.branches, problems = append(s.branches, branch), append(problems, err)
		}
	case asl.Map:
		if s.ItemProcessor == nil || s.ItemSelector == nil || s.MaxConcurrency < 1 {
			return errors.New("a Map needs an ItemProcessor, an ItemSelector and a MaxConcurrency")
		}
		processor, err := load(s.ItemProcessor)
		s.branches, problems = []*Machine{processor}, []error{err, checkPath(s.ItemsPath), checkTemplate(s.ItemSelector, itemPath)}
	case asl.Pass:
	default:
		return fmt.Errorf("the type %q is not supported", s.Type)
	}
	if s.Type != asl.Task && (s.Retry != nil || s.Parameters != nil || (s.Catch != nil && s.Type != asl.Map)) {
		return errors.New("only a Task may have Retry or Parameters, and only a Task or a Map may have Catch")
	}
	if s.TimeoutSeconds != 0 && s.Resource != asl.InvokeAndWait {
		return errors.New("only a Task that waits may have TimeoutSeconds")
	}
	if s.Type != asl.Choice && !s.End {
		targets = append(targets, s.Next)
	}
	for _, catcher := range s.Catch {
		if targets = append(targets, catcher.Next); !slices.Equal(catcher.ResultPath, asl.Discard) {
			return errors.New("a Catch must discard the error")
		}
	}
	for _, target := range targets {
		if m.states[target] == nil {
			return fmt.Errorf("it leads to %q, which does not exist", target)
		}
	}
	if path, keeps := resultPathOf(s.ResultPath); keeps && (checkPath(path) != nil || strings.Contains(path, "[")) {
		return fmt.Errorf("the ResultPath %s is not supported", s.ResultPath)
	}
	return errors.Join(append(problems, checkPath(cmp.Or(s.OutputPath, "$")), checkTemplate(s.Parameters, tokenPath), checkTemplate(s.ResultSelector, "$"))...)
}

func checkRule(rule asl.Rule) error {
	var problems []error
	for _, part := range slices.Concat(rule.And, rule.Or) {
		problems = append(problems, checkRule(part))
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	return errors.Join(checkPath(rule.Variable), checkPath(cmp.Or(rule.NumericGreaterThanPath, "$")))
}

// resultPathOf returns where a result goes, and false if it is dropped.
func resultPathOf(raw json.RawMessage) (string, bool) {
	if raw == nil {
		return "$", true
	}
	return strings.Trim(string(raw), `"`), !slices.Equal(raw, asl.Discard)
}
