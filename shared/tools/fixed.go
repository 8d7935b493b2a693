package tools

import (
	"slices"

	"agentforge/shared/document"
	"agentforge/shared/fault"
	"agentforge/shared/nodes"
	"agentforge/shared/workspace"
)

// bindsAgent reports whether the step's grants are an agent's. Those outlive changes to their tools.
func (b Box) bindsAgent() bool {
	acting := nodes.ActingOf(b.Step.Node.Spec)
	return acting != nil && acting.Bound != nil
}

// dropStale returns an agent's grants without the fixed arguments that the tool no longer takes. The model cannot send those either.
func (b Box) dropStale(granted *Granted, grants []nodes.Grant) []nodes.Grant {
	if !b.bindsAgent() {
		return grants
	}
	tool, current := granted.Definition, slices.Clone(grants)
	for i, grant := range grants {
		if tool.is(grant.ToolRef) {
			stale := workspace.ParametersOf(tool.Schema).Stale(b.Step.Config.Tool(tool.Server, tool.Name), grant.Fixed.Keys())
			current[i].Fixed, granted.guarded = grant.Fixed.Without(stale), append(granted.guarded, stale...)
		}
	}
	return current
}

// withhold takes out of the offered schema what the admin lets no model choose.
// It fails if the tool needs such an argument and has none, since the model could never mend that.
func (b Box) withhold(granted *Granted, offered *document.Node, setting string) error {
	tool := granted.Definition
	takes, withheld := workspace.ParametersOf(tool.Schema), b.Step.Config.Tool(tool.Server, tool.Name).Fixed
	for _, name := range withheld {
		hide(offered, name)
		granted.guarded = append(granted.guarded, name)
	}
	for _, name := range takes.Required {
		value, isFixed := granted.fixed[name]
		switch lacking := value == nil && (slices.Contains(withheld, name) || (isFixed && b.bindsAgent())); {
		case lacking && takes.Needs(name):
			cause, fix := nodes.MissingParameter(tool.Ref(), name, setting)
			return fault.New(fault.Validation, nodes.ParameterMissing, "%s; %s", cause, fix)
		case lacking:
			granted.fixed[name] = takes.Defaults[name]
		}
	}
	return nil
}
