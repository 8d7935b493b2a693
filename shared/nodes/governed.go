package nodes

import "agentforge/shared/workspace"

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

// Always reports whether every call needs a person.
func (a ToolApproval) Always() bool { return a.Needed && a.When.Condition == nil }
