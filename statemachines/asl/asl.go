// Package asl is the part of the Amazon States Language that the compiler
// emits and the interpreter runs: the JSONPath dialect, without variables.
package asl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// State types.
const (
	Task     = "Task"
	Choice   = "Choice"
	Pass     = "Pass"
	Parallel = "Parallel"
	Map      = "Map"
)

// Task resources.
const (
	Invoke        = "arn:aws:states:::lambda:invoke"
	InvokeAndWait = Invoke + ".waitForTaskToken"
)

// Errors that Step Functions names.
const (
	ErrAll       = "States.ALL"
	ErrTimeout   = "States.Timeout"
	ErrRuntime   = "States.Runtime"
	ErrDataLimit = "States.DataLimitExceeded"
)

// Step Functions' limits.
const (
	MaxDefinitionBytes = 1_000_000
	MaxStateBytes      = 256 << 10
)

// Discard is the ResultPath that keeps a state's input and drops its result.
var Discard = json.RawMessage("null")

// Machine is a state machine, a branch of a Parallel state, or the processor of a Map state.
type Machine struct {
	Comment string `json:",omitempty"`
	StartAt string
	States  States
}

// State is one state.
type State struct {
	Name           string `json:"-"`
	Type           string
	Resource       string          `json:",omitempty"`
	Parameters     map[string]any  `json:",omitempty"`
	Result         any             `json:",omitempty"`
	Branches       []*Machine      `json:",omitempty"`
	ItemsPath      string          `json:",omitempty"`
	ItemSelector   map[string]any  `json:",omitempty"`
	MaxConcurrency int             `json:",omitempty"`
	ItemProcessor  *Machine        `json:",omitempty"`
	ResultSelector map[string]any  `json:",omitempty"`
	ResultPath     json.RawMessage `json:",omitempty"`
	OutputPath     string          `json:",omitempty"`
	TimeoutSeconds int             `json:",omitempty"`
	Retry          []Retrier       `json:",omitempty"`
	Catch          []Catcher       `json:",omitempty"`
	Choices        []Rule          `json:",omitempty"`
	Default        string          `json:",omitempty"`
	Next           string          `json:",omitempty"`
	End            bool            `json:",omitempty"`
}

// Rule is a rule of a Choice state, or a part of one.
type Rule struct {
	And                    []Rule `json:",omitempty"`
	Or                     []Rule `json:",omitempty"`
	Variable               string `json:",omitempty"`
	StringEquals           string `json:",omitempty"`
	NumericGreaterThanPath string `json:",omitempty"`
	Next                   string `json:",omitempty"`
}

// Retrier says how a failed Task is tried again.
type Retrier struct {
	ErrorEquals     []string
	MaxAttempts     int
	IntervalSeconds int     `json:",omitempty"`
	BackoffRate     float64 `json:",omitempty"`
	MaxDelaySeconds int     `json:",omitempty"`
	JitterStrategy  string  `json:",omitempty"`
}

// Catcher says where a failed Task goes.
type Catcher struct {
	ErrorEquals []string
	ResultPath  json.RawMessage
	Next        string
}

// States is a JSON object that keeps its order, so that a definition reads as the workflow runs.
type States []*State

// MarshalJSON implements json.Marshaler.
func (s States) MarshalJSON() ([]byte, error) {
	out := []byte("{")
	for i, state := range s {
		entry, err := json.Marshal(map[string]*State{state.Name: state})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, entry[1:len(entry)-1]...)
	}
	return append(out, '}'), nil
}

// UnmarshalJSON refuses any field that this package does not know.
func (s *States) UnmarshalJSON(data []byte) error {
	var byName map[string]*State
	if err := decodeStrictly(data, &byName); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		state := cmp.Or(byName[name], &State{})
		state.Name, *s = name, append(*s, state)
	}
	return nil
}

// Parse reads a definition, and refuses any field that this package does not know.
func Parse(definition []byte) (*Machine, error) {
	machine := &Machine{}
	return machine, decodeStrictly(definition, machine)
}

func decodeStrictly(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(target)
}
