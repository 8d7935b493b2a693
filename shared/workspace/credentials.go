package workspace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/secret/leak"
)

const credentialInClear = "credential_in_clear"

// credentialSetting matches the settings that are a credential, whatever they hold.
var credentialSetting = regexp.MustCompile(`\.auth\.(value|client_secret)$|^notifications\.(slack\.(webhook_url|signing_secret)|webhook\.secret|smtp\.password)$`)

// checkCredentials warns of each secret that is written out, and notes it in InClear. Key is the name that the node goes under.
func (c *Config) checkCredentials(path, key string, node *document.Node, report finding.Report) {
	if node == nil {
		return
	}
	for _, field := range node.Fields {
		name := field.Key
		if key == "escape" || strings.Contains(path, ".input_schema") {
			name = "" // these name arguments, and hold no value of theirs
		}
		c.checkCredentials(strings.TrimPrefix(path+"."+leak.Redact(field.Key), "."), name, field.Value, report)
	}
	flag := ""
	for i, item := range node.Items {
		c.checkCredentials(fmt.Sprintf("%s[%d]", path, i), flag, item, report)
		if flag = ""; strings.HasPrefix(item.Text, "--") && !strings.Contains(item.Text, "=") {
			flag = item.Text
		}
	}
	if node.Kind != document.String && node.Kind != document.Number {
		return
	}
	kind, found := leak.Shape(node.Text)
	if isCredential(path, key, node.Text) {
		if !found {
			kind, found = "a credential", true
		}
		c.InClear = append(c.InClear, Literal{path, leak.WithoutScheme(node.Text)})
	}
	if found {
		report.Warn(node.At, credentialInClear, fmt.Sprintf("%s holds %s in clear, so this file cannot be applied to a server", path, kind),
			"write {{secret.NAME}} in its place, and store it with agentforge secrets set NAME")
	}
}

func isCredential(path, key, text string) bool {
	switch {
	case credentialSetting.MatchString(path):
		return inClear(text) && text != "..."
	case strings.HasPrefix(path, "providers."):
		return leak.Assigned(key, text) // local servers want a key, and take any word
	}
	return leak.Named(key, text) && !strings.HasPrefix(text, "--")
}

// Literal is a credential that the file spells out.
type Literal struct{ Path, Value string }

// ToStore returns a file's findings for when it is to be stored, where a credential in clear is an error.
func ToStore(findings finding.List) finding.List {
	findings = slices.Clone(findings)
	for i := range findings {
		if findings[i].Rule == credentialInClear {
			findings[i].Severity = finding.Error
		}
	}
	return findings
}
