package workspace

import (
	"path"
	"slices"
	"strings"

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
	Evidence         []string `json:"require_evidence" enum:"test,review,release"`
}

// Policy is the workspace's layer, which alone can waive a finding.
type Policy struct {
	Rules
	Waivers []Waiver `json:"waivers"`
}

// Waiver turns one blocker of the audit into a warning.
type Waiver struct {
	At       finding.Position
	Rule     string `json:"rule" required:"name the rule, as the finding gives it"`
	Workflow string `json:"workflow" required:"name the workflow"`
	// Node is empty for a finding about the whole workflow, and * for all of its findings under the rule.
	Node   string `json:"node"`
	Reason string `json:"reason" required:"say why the risk is accepted"`
}

// WaiverOf returns the waiver that covers a finding in a workflow, or nil.
func (p Policy) WaiverOf(workflow string, f finding.Finding) *Waiver {
	for i, w := range p.Waivers {
		if w.Rule == f.Rule && w.Workflow == workflow && (w.Node == f.Node || w.Node == "*") {
			return &p.Waivers[i]
		}
	}
	return nil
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

// Permission is resource:action, or resource/action. Either part may be *.
type Permission string

// Split returns its parts in lower case. The resource may hold further separators.
func (p Permission) Split() (resource, action string) {
	text := strings.ToLower(string(p))
	at := strings.LastIndexAny(text, ":/")
	if at < 0 {
		return text, text
	}
	return text[:at], text[at+1:]
}

// Overlaps reports whether something is covered by both.
func (p Permission) Overlaps(other Permission) bool {
	meet := func(a, b string) bool {
		forth, _ := path.Match(a, b)
		back, _ := path.Match(b, a)
		return a == "*" || b == "*" || forth || back
	}
	resource, action := p.Split()
	otherResource, otherAction := other.Split()
	return meet(resource, otherResource) && meet(action, otherAction)
}
