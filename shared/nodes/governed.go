package nodes

import (
	"cmp"

	"agentforge/shared/document"
	"agentforge/shared/escape"
	"agentforge/shared/finding"
	"agentforge/shared/workspace"
)

// Governed is the settings of a node that only the audit reads.
type Governed struct {
	Permissions []workspace.Permission `json:"permissions"`
	Policy      workspace.Rules        `json:"policy"`
	// Evidence is what the node gives by ending on its default port.
	Evidence       workspace.Evidence `json:"evidence"`
	ExpectedTokens *ExpectedTokens    `json:"expected_tokens"`
}

// ExpectedTokens is what a visit usually takes, over all of its turns.
type ExpectedTokens struct {
	Input  *int64 `json:"input"`
	Output *int64 `json:"output"`
}

// ActingOf returns what an agent or an agent loop may do, or nil.
func ActingOf(spec Spec) *Acting {
	switch spec := spec.(type) {
	case *Agent:
		return &spec.Acting
	case *AgentLoop:
		return &spec.Acting
	}
	return nil
}

// AskingOf returns how a node asks its model, or nil if it asks none.
func AskingOf(spec Spec) *Asking {
	if caller, may := spec.(Caller); !may || caller.Calls() != CallsModel {
		return nil
	}
	switch spec := spec.(type) {
	case *Router:
		return &spec.Asking
	case *Evaluator:
		return new(spec.Judge())
	case *Tool:
		return &spec.Agentic.Asking
	}
	return &ActingOf(spec).Asking
}

// FunctionOf returns the user's code that a node calls, or nil.
func FunctionOf(spec Spec) *Function {
	switch spec := spec.(type) {
	case *Transform:
		return spec.Function
	case *Evaluator:
		if spec.Mode() == CustomFunction {
			return spec.Function
		}
	}
	return nil
}

// Always reports whether every call needs a person.
func (a ToolApproval) Always() bool { return a.Needed && a.When.Condition == nil }

// ToolTurns bounds the turns in which an agent calls tools.
func (a *Agent) ToolTurns() int { return cmp.Or(a.MaxIterations, 25) }

// Turns bounds a loop's turns.
func (a *AgentLoop) Turns() int { return cmp.Or(a.MaxIterations, 40) }

// Raw lists the places at which the mapping opts out of escaping.
func (m *Mapping) Raw() (places []finding.Position) {
	m.eachTemplate(nil, escape.None, func(template Template, _ escape.Language) {
		if template.IsRaw() {
			places = append(places, template.At)
		}
	})
	return places
}

// UsualItems is the length of a list that is written out, or else the expected number.
func (m *Map) UsualItems() int {
	if m.Items.source.Kind == document.List {
		return len(m.Items.parts)
	}
	return min(cmp.Or(m.ExpectedItems, 10), m.MostItems())
}
