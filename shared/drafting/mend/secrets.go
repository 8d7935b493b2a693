package mend

import (
	"bytes"
	"fmt"
	"strings"

	"agentforge/shared/document"
	"agentforge/shared/finding"
	"agentforge/shared/secret/leak"
)

const (
	// redacted starts each mark that stands where a secret was.
	redacted     = "[redacted"
	needNoSecret = "leave it out: tools get their credentials from the workspace"
)

// refuseSecrets finds where a secret was taken out of the reply, and the schemas that would have a person type one in.
func (m *mender) refuseSecrets() {
	at := finding.Position{File: m.source.Name, Column: 1}
	for line := range strings.Lines(string(m.source.Text)) {
		at.Line++
		if strings.Contains(line, redacted) && (m.Own == nil || !bytes.Contains(m.Own.Text, []byte(strings.TrimSpace(line)))) {
			m.report.Error(at, "secret_in_config", "the definition held a secret, which was not kept", needNoSecret)
		}
	}
	eachNode(m.root, m.own, func(id string, settings, own *document.Node) {
		for _, key := range []string{"schema", "input_schema"} {
			m.refuseAsking(id, settings.Get(key), own.Get(key))
		}
	})
}

func (m *mender) refuseAsking(id string, schema, own *document.Node) {
	if schema == nil {
		return
	}
	if properties := schema.Get("properties"); properties != nil {
		for _, field := range properties.Fields {
			if leak.IsCredentialName(field.Key) && own.Get("properties").Get(field.Key) == nil {
				m.report.For(id).Error(field.At, "asks_for_secret", fmt.Sprintf("%s asks for %s, which is the name of a credential", id, field.Key), needNoSecret)
			}
		}
	}
	for _, field := range schema.Fields {
		m.refuseAsking(id, field.Value, own.Get(field.Key))
	}
	for _, item := range schema.Items {
		m.refuseAsking(id, item, own)
	}
}
