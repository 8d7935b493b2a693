package nodes

import "agentforge/shared/workspace"

// Governed is the settings of a node that only the audit reads.
type Governed struct {
	Permissions []workspace.Permission `json:"permissions"`
	Policy      workspace.Rules        `json:"policy"`
}
