package audit

import (
	"net/url"
	"strings"

	"agentforge/shared/finding"
)

// SARIF returns findings as a SARIF 2.1.0 log, which code scanning shows on a pull request.
func SARIF(findings finding.List) any {
	type object = map[string]any
	rules, results, indexOf := []object{}, []object{}, map[string]int{}
	for _, f := range findings {
		if _, listed := indexOf[f.Rule]; !listed {
			rule := object{"id": f.Rule}
			if summary, blocks := Blockers[f.Rule]; blocks {
				rule["shortDescription"] = object{"text": summary}
			}
			indexOf[f.Rule], rules = len(rules), append(rules, rule)
		}
		location := object{"physicalLocation": object{
			"artifactLocation": object{"uri": (&url.URL{Path: f.File}).String()},
			"region":           object{"startLine": max(f.Line, 1), "startColumn": max(f.Column, 1)},
		}}
		if f.Node != "" {
			location["logicalLocations"] = []object{{"name": f.Node}}
		}
		result := object{
			"ruleId": f.Rule, "ruleIndex": indexOf[f.Rule], "level": f.Severity, "locations": []object{location},
			"message": object{"text": plainText.Replace(f.Message)},
		}
		if f.Waived != "" {
			result["suppressions"] = []object{{"kind": "external", "justification": f.Waived}}
		}
		results = append(results, result)
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "AgentForge", "rules": rules}}, "results": results}},
	}
}

// plainText keeps a message from being read for SARIF's links.
var plainText = strings.NewReplacer("[", `\[`, "]", `\]`)
