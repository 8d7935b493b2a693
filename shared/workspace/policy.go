package workspace

import (
	"fmt"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
)

// Rules is one layer of policy: a workspace's, a workflow's or a node's. A layer can only forbid more.
type Rules struct {
	At                finding.Position
	DeniedPermissions []Permission `json:"denied_permissions"`
	// AllowedProviders, if given, are the only ones.
	AllowedProviders []string `json:"allowed_providers"`
	DeniedProviders  []string `json:"denied_providers"`
	// FrontierApproval is on unless the workspace turns it off. Another layer can only turn it on again.
	FrontierApproval *bool    `json:"require_frontier_approval"`
	Evidence         Evidence `json:"require_evidence"`
}

// Policy is the workspace's layer, which alone can waive a finding.
type Policy struct {
	Rules
	Waivers []Waiver `json:"waivers"`
}

// AnyNode is the node of a waiver that covers all of a workflow's findings under its rule.
const AnyNode = "*"

// Waiver turns one blocker of the audit into a warning.
type Waiver struct {
	At       finding.Position
	Rule     string `json:"rule" required:"name the rule, as the finding gives it"`
	Workflow string `json:"workflow" required:"name the workflow"`
	// Node is empty for a finding about the whole workflow.
	Node   string `json:"node"`
	Reason string `json:"reason" required:"say why the risk is accepted"`
}

// WaiverOf returns the waiver that covers a finding in a workflow, or nil.
func (p Policy) WaiverOf(workflow string, f finding.Finding) *Waiver {
	for i, w := range p.Waivers {
		if w.Rule == f.Rule && w.Workflow == workflow && (w.Node == f.Node || w.Node == AnyNode) {
			return &p.Waivers[i]
		}
	}
	return nil
}

func (p Policy) check(report finding.Report) {
	for _, waiver := range p.Waivers {
		if strings.TrimSpace(waiver.Reason) == "" && !report.Reported(waiver.At) {
			report.Error(waiver.At, "missing_setting", "the waiver has no reason", "say why the risk is accepted")
		}
	}
}

// Forbids reports whether the layer forbids a provider.
func (r Rules) Forbids(provider string) bool {
	is := func(name string) bool { return canonicalProvider(name) == canonicalProvider(provider) }
	return slices.ContainsFunc(r.DeniedProviders, is) || (r.AllowedProviders != nil && !slices.ContainsFunc(r.AllowedProviders, is))
}

func canonicalProvider(name string) string {
	if name == GoogleAlias {
		return Google
	}
	return name
}

// Evidence lists kinds of evidence.
type Evidence []string

// UnmarshalNode reads a kind, a list of them, or true for all.
func (e *Evidence) UnmarshalNode(d document.Decoder, key string, node *document.Node) {
	kinds, items := []string{"test", "review", "release"}, node.Items
	switch {
	case node.IsTrue():
		*e = kinds
	case node.Kind != document.List && node.Kind != document.Bool:
		items = []*document.Node{node}
	}
	for _, item := range items {
		if !slices.Contains(kinds, item.Text) {
			d.Error(item.At, "invalid_value", fmt.Sprintf("%s cannot be %q", key, item.Text), finding.Suggest(item.Text, kinds))
		}
		*e = append(*e, item.Text)
	}
}
